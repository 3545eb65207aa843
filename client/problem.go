package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
)

const maxProblemBytes = 64 << 10

// The error codes common to all routes. Each saga's documentation page lists its own.
const (
	CodeInvalidField = "invalid_field"
	CodeNotFound     = "not_found"
	CodeIDConflict   = "id_conflict"
	CodeWrongState   = "wrong_state"
	CodeRateLimited  = "rate_limited"
	CodeTryAgain     = "try_again"
)

func (p *Problem) Error() string { return fmt.Sprintf("%d %s: %s", p.Status, p.Code, p.Detail) }

// CodeOf returns the code of the [*Problem] that err wraps, or "" if there is none.
func CodeOf(err error) string {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem.Code
	}
	return ""
}

// ProblemIn parses the problem in a response from [Client.Send]. It returns nil for a 2xx status.
func ProblemIn(response *http.Response) *Problem {
	if response.StatusCode < http.StatusMultipleChoices {
		return nil
	}
	problem := &Problem{Status: int64(response.StatusCode), Detail: response.Status}
	_ = json.NewDecoder(io.LimitReader(response.Body, maxProblemBytes)).Decode(problem) // a non-JSON body, such as a proxy's error page, leaves only the status
	return problem
}
