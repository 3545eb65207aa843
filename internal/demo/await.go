package demo

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/reckon-ledger/reckon/internal/apiclient"
)

// await reads a view until the consumers have brought it to what the scene expects. Until then it may not exist.
func await[T any](d *day, path string, ready func(T) bool) (view T) {
	for deadline := time.Now().Add(d.client.Patience); d.err == nil; time.Sleep(20 * time.Millisecond) {
		var err error
		if view, err = apiclient.Call[T](d.ctx, d.client, http.MethodGet, path, nil); err == nil && ready(view) {
			break
		}
		if d.err = d.ctx.Err(); time.Now().After(deadline) {
			d.err = errors.Join(fmt.Errorf("the consumers didn't bring %s up to date in time", path), err)
		}
	}
	return view
}
