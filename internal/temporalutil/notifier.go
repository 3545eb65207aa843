package temporalutil

import (
	"sync"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// CommitNotifier passes a creation activity's results to the API request that waits for them in the same process.
// That is sooner than Temporal could, and an eager start has no other way to reply. The zero value is ready to use.
type CommitNotifier struct {
	subscribers sync.Map // request ID → chan []saga.ItemResult
}

// Subscribe returns a channel that receives a request's results if its activity commits in this process.
func (n *CommitNotifier) Subscribe(requestID uuid.UUID) (results <-chan []saga.ItemResult, unsubscribe func()) {
	channel := make(chan []saga.ItemResult, 1)
	n.subscribers.Store(requestID, channel)
	return channel, func() { n.subscribers.Delete(requestID) }
}

// Notify never blocks. A request with no subscriber here gets its results from Temporal.
func (n *CommitNotifier) Notify(requestID uuid.UUID, results []saga.ItemResult) {
	subscriber, _ := n.subscribers.Load(requestID)
	channel, _ := subscriber.(chan []saga.ItemResult)
	select {
	case channel <- results:
	default:
	}
}
