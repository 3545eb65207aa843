package apitest

import (
	"net/http"

	"github.com/google/uuid"
)

// BuildEvent is the least that another service must post.
func BuildEvent(name string, payload J) J {
	return J{"event_id": uuid.NewString(), "event_name": name, "payload": payload}
}

// Publish posts a new event as another service would.
func (c *Client) Publish(name string, payload J) Response {
	c.t.Helper()
	return c.Post("/events", BuildEvent(name, payload)).Is(http.StatusCreated)
}
