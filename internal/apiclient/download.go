package apiclient

import (
	"context"
	"fmt"
	"io"
	"net/http"
)

// Download streams the response body of path to destination. After an error, the output is incomplete.
func (c Client) Download(ctx context.Context, path string, destination io.Writer) error {
	response, err := c.SendRequest(ctx, http.MethodGet, path, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if err := ParseProblem(response); err != nil {
		return err
	}
	if written, err := io.Copy(destination, response.Body); err != nil {
		return fmt.Errorf("the download stopped after %d bytes and is not whole; discard it and try again: %w", written, err)
	}
	return nil
}
