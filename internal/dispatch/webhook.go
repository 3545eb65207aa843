package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/httpclient"
)

const (
	// webhookBatchSize is small, to limit duplicate deliveries after a crash.
	webhookBatchSize = 128
	// maxWebhookConcurrency limits the in-flight requests of one subscription.
	maxWebhookConcurrency = 32
	// webhookWaitTimeout is how long a batch waits for a request. A slower request continues in the background, and its
	// event is held.
	webhookWaitTimeout = time.Second
)

var (
	errUnsubscribed = delivery.Postpone(errors.New("the subscription can't be read, or is not active"))
	errInFlight     = delivery.Postpone(errors.New("the receiver has yet to answer"))
)

// webhookSender posts one subscription's events.
type webhookSender struct {
	*Dispatcher
	subscriptionID ident.ID
	semaphore      chan struct{}
	// inFlight holds, by event ID, the requests whose results have not been returned to the worker.
	inFlight map[uuid.UUID]*webhookRequest
}

type webhookRequest struct {
	done    chan struct{}
	attempt *delivery.WebhookAttempt
	err     error
}

func (d *Dispatcher) newWebhookConsumer(subscription *delivery.Subscription) Consumer {
	w := &webhookSender{Dispatcher: d, subscriptionID: subscription.SubscriptionID, semaphore: make(chan struct{}, maxWebhookConcurrency), inFlight: map[uuid.UUID]*webhookRequest{}}
	return Consumer{Name: delivery.NewWebhookConsumer(w.subscriptionID), Events: subscription.EventNames, Call: w.sendBatch, isForwarder: true, maxBatchSize: webhookBatchSize}
}

// sendBatch reloads the subscription, so that a secret rotation or a deletion applies from the next round.
func (w *webhookSender) sendBatch(ctx context.Context, tenantID uuid.UUID, batch []*delivery.Event) []error {
	subscription, err := w.Store.Subscriptions().Get(ctx, tenantID, w.subscriptionID)
	if err != nil || subscription.Status != delivery.SubscriptionActive {
		return slices.Repeat([]error{errUnsubscribed}, len(batch))
	}
	var started []*webhookRequest
	for _, event := range batch {
		if w.inFlight[event.EventID] == nil {
			started = append(started, w.startRequest(ctx, subscription, event))
		}
	}
	deadline := time.Now().Add(webhookWaitTimeout)
	for _, request := range started {
		notifier(request.done).waitUntil(ctx, deadline)
	}

	results := slices.Repeat([]error{errInFlight}, len(batch))
	var attempts []*delivery.WebhookAttempt
	for i, event := range batch {
		request := w.inFlight[event.EventID]
		select {
		case <-request.done:
			results[i], attempts = request.err, append(attempts, request.attempt)
			delete(w.inFlight, event.EventID)
		default:
		}
	}
	if err := w.Store.LogWebhookAttempts(ctx, tenantID, w.subscriptionID, attempts); err != nil && ctx.Err() == nil {
		w.Log.Warn("a webhook's attempts were not logged", zap.Stringer("tenant_id", tenantID), zap.String("subscription_id", string(w.subscriptionID)), zap.Error(err))
	}
	return results
}

// startRequest blocks on w.semaphore. Cancelling ctx unblocks it by ending the requests in flight.
func (w *webhookSender) startRequest(ctx context.Context, subscription *delivery.Subscription, event *delivery.Event) *webhookRequest {
	request := &webhookRequest{done: make(chan struct{})}
	w.inFlight[event.EventID] = request
	w.semaphore <- struct{}{}
	go func() {
		request.attempt, request.err = w.attemptDelivery(ctx, subscription, event)
		close(request.done)
		<-w.semaphore
	}()
	return request
}

func (w *webhookSender) attemptDelivery(ctx context.Context, subscription *delivery.Subscription, event *delivery.Event) (*delivery.WebhookAttempt, error) {
	attempt := &delivery.WebhookAttempt{EventID: event.EventID, EventName: event.EventName, Outcome: delivery.AttemptSucceeded, CreatedAt: w.Store.Now()}
	startedAt := time.Now()
	response, err := w.postEvent(ctx, subscription, event)
	attempt.StatusCode, attempt.DurationMs = response.StatusCode, time.Since(startedAt).Milliseconds()
	if err == nil && !response.IsSuccess() {
		err = fmt.Errorf("the receiver answered %d", response.StatusCode)
	}
	if err != nil {
		attempt.Outcome, attempt.Error = delivery.AttemptFailed, err.Error()
	}
	return attempt, err
}

func (w *webhookSender) postEvent(ctx context.Context, subscription *delivery.Subscription, event *delivery.Event) (httpclient.Response, error) {
	body, err := json.Marshal(subscription.RedactEnvelope(event.Envelope))
	if err != nil {
		return httpclient.Response{}, delivery.Fatal(errors.New("the event can't be written as JSON"))
	}
	message := httpclient.Message{URL: subscription.URL, ID: event.EventID.String(), Body: body}
	for _, secret := range subscription.GetSigningSecrets(w.Store.Now()) {
		message.Secrets = append(message.Secrets, httpclient.Secret(secret))
	}
	return w.HTTPClient.Post(ctx, message)
}
