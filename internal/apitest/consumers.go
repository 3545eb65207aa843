package apitest

import (
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/reckon-ledger/reckon/internal/app"
)

// WithRetries replaces the pauses before a failed event's retries. They pass in real time.
func WithRetries(pauses ...time.Duration) Option {
	return func(config *app.Config) { config.Dispatch.RetrySchedule = pauses }
}

// AwaitConsumers waits until no consumer has an event pending. A dead letter is not pending; the events behind it are.
func (c *Client) AwaitConsumers() {
	c.t.Helper()
	require.EventuallyWithT(c.t, func(t *assert.CollectT) {
		answer := c.Get("/consumers")
		assert.Equal(t, "[]", gjson.GetBytes(answer.Body, "items.#(pending>0)#").Raw, "%s", answer.Body)
	}, WaitTimeout, PollInterval)
}
