package consumers

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/dispatch"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/order"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/inbound"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
	"github.com/reckon-ledger/reckon/workflows"
)

// Settlements starts the settlement that an order's event carries.
func init() {
	registerConsumer(func(s Services) dispatch.Consumer {
		settle := settlementConsumer{store: s.Store, sagaClient: s.SagaClient, creator: sagaclient.NewCreator(s.SagaClient, workflows.Settle, s.Store.Settlements().Find)}
		return dispatch.Consumer{Name: "settlements", Events: []events.Name{events.NameOrderCompleted, events.NameOrderStageChanged}, Call: settle.handleBatch}
	})
}

type settlementConsumer struct {
	store      *db.Store
	sagaClient *sagaclient.Client
	creator    *sagaclient.Creator[settlement.Request, settlement.Settlement]
}

// handleBatch submits each event under its own trace and API key, and the creator combines them into batches.
func (s settlementConsumer) handleBatch(ctx context.Context, _ uuid.UUID, set []*delivery.Event) []error {
	posters, err := s.store.GetPosterKeyIDs(ctx, set)
	if err != nil {
		return slices.Repeat([]error{newUnavailableError(err)}, len(set))
	}
	results := make([]error, len(set))
	var submissions sync.WaitGroup
	for i, event := range set {
		submissions.Go(func() { results[i] = s.handleEvent(ctx, event, posters[event.EventID]) })
	}
	submissions.Wait()
	return results
}

func (s settlementConsumer) handleEvent(ctx context.Context, event *delivery.Event, keyID uuid.UUID) error {
	request, err := inbound.ExtractSettlementRequest(event.Body)
	if request == nil {
		return err
	}
	// The request ID is new, so that a replay after a rejection is decided again.
	origin := books.Origin{RequestID: uuid.Must(uuid.NewV7()), KeyID: keyID, TraceID: event.TraceID, EventTime: order.GetEventTime(event)}
	created, err := s.creator.CreateBatch(ctx, event.TenantID, saga.BatchRequest[settlement.Request]{Origin: origin, Items: []settlement.Request{*request}})
	if err == nil {
		err = created[0].Err
	}
	if rejection := problem.FromError(err); rejection != nil && rejection.Code == problem.CodeIDConflict {
		err = errors.Join(s.store.AlertSettlementConflict(ctx, event), s.bookCapture(ctx, event.TenantID, origin, request))
	}
	switch rejection := problem.FromError(err); {
	case err == nil:
		return nil
	case errors.Is(err, sagaclient.ErrActivityFailed) || db.IsPermanent(err):
		return delivery.Redact("the settlement could not be written", err)
	case rejection == nil || rejection.Status >= http.StatusTooManyRequests:
		return newUnavailableError(err)
	default:
		return delivery.Fatal(err)
	}
}

// bookCapture reports the capture of a settlement that differs from its order's own as a gateway result, if it is the same
// customer's money in the same currency. Otherwise, or if that is rejected, the capture keeps its unbooked_capture alert.
func (s settlementConsumer) bookCapture(ctx context.Context, tenantID uuid.UUID, origin books.Origin, request *settlement.Request) error {
	if request.GatewayRef == "" {
		return nil
	}
	recorded, err := s.store.Settlements().Get(ctx, tenantID, request.OrderID)
	if err != nil || recorded.CustomerWalletKey() != request.CustomerWalletKey() {
		return err
	}
	origin.RequestID = uuid.Must(uuid.NewV7())
	ref := saga.Ref{Saga: settlement.Saga, TenantID: tenantID, ID: request.OrderID}
	err = sagaclient.SendCommand(ctx, s.sagaClient, saga.CommandRequest[settlement.GatewayResult]{Ref: ref, Origin: origin, Command: request.ToCapture()}, request.OrderID)
	if rejection := problem.FromError(err); rejection != nil && rejection.Status == http.StatusConflict {
		return nil
	}
	return err
}

func newUnavailableError(cause error) error {
	return delivery.Postpone(delivery.Redact("Temporal or the database is down or busy", cause))
}
