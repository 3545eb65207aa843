package workflows

import (
	"cmp"
	"encoding/json"

	"github.com/google/uuid"
	"go.temporal.io/sdk/workflow"

	"github.com/reckon-ledger/reckon/internal/decode"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
)

// registerCreate makes an activity the entity's creation. It runs first if the workflow's input has a request, and
// as the update "create" for a sender that could not start the workflow. Call it before registerUpdate.
func registerCreate[R saga.Request](ctx workflow.Context, w *entityWorkflow, create activity[saga.CommandRequest[R], saga.CommandResult]) {
	decodeRequest := func(body json.RawMessage) (R, error) {
		request, err := decodeBody[R](body)
		if err == nil && request.Key() != w.input.ID {
			err = temporalutil.NewRejectionError(problem.Invalid("", "the request is for %q, but this is the workflow of %q", request.Key(), w.input.ID))
		}
		return request, err
	}
	// The mutex is free, and taking it here keeps an update that arrived with the start from running before the creation.
	if creation := w.input.Create; creation != nil && w.mutex.TryLock(ctx) {
		w.create = func(ctx workflow.Context) error {
			defer w.mutex.Unlock()
			request, err := decodeRequest(creation.Request)
			if err != nil {
				return err
			}
			origin := fillRequestID(creation.Origin, w.input.Ref, workflow.GetInfo(ctx).FirstRunID)
			result, err := executeAndCache(ctx, w, string(saga.CreateCommand), create, saga.CommandRequest[R]{Ref: w.input.Ref, Origin: origin, Command: request})
			if result.Problem != nil && w.state.Status == "" {
				w.state.Description = "rejected: " + string(result.Problem.Code)
			}
			return err
		}
	}
	setUpdateHandler(ctx, w, saga.CreateCommand, decodeRequest, create)
}

// registerUpdate makes an activity the handler of its command's update.
func registerUpdate[C saga.Command](ctx workflow.Context, w *entityWorkflow, apply activity[saga.CommandRequest[C], saga.CommandResult]) {
	var command C
	setUpdateHandler(ctx, w, command.CommandName(), decodeBody[C], apply)
}

// setUpdateHandler registers an update whose arguments are the route's JSON body and, from the API only, its origin. The validator
// checks only the body's form, because the cached state can lag and late money is accepted in closed states. The activity stores
// a rejection, so that a reset gets it again, and the handler fails the update with it, so that the Temporal UI shows it.
func setUpdateHandler[C any](
	ctx workflow.Context, w *entityWorkflow, name saga.CommandName, decodeCommand func(json.RawMessage) (C, error), apply activity[saga.CommandRequest[C], saga.CommandResult],
) {
	validator := func(body json.RawMessage, _ books.Origin) error {
		_, err := decodeCommand(body)
		return err
	}
	handler := func(ctx workflow.Context, body json.RawMessage, origin books.Origin) (saga.CommandResult, error) {
		command, err := decodeCommand(body)
		if err != nil {
			return saga.CommandResult{}, err
		}
		origin = fillRequestID(origin, w.input.Ref, workflow.GetCurrentUpdateInfo(ctx).ID)
		result, err := executeLocked(ctx, w, string(name), apply, saga.CommandRequest[C]{Ref: w.input.Ref, Origin: origin, Command: command})
		if err == nil && result.Problem != nil {
			return saga.CommandResult{}, temporalutil.NewRejectionError(result.Problem)
		}
		return result, err
	}
	w.err = cmp.Or(w.err, workflow.SetUpdateHandlerWithOptions(ctx, string(name), handler, workflow.UpdateHandlerOptions{Validator: validator}))
}

// decodeBody decodes a body as strictly as the API does. An empty body is {}. The activity validates the values, because rejecting a capture raises an alert.
func decodeBody[T any](body json.RawMessage) (decoded T, err error) {
	if len(body) == 0 {
		body = json.RawMessage("{}")
	}
	//workflowcheck:ignore // its only shared state is a cache of reflection data
	if invalid := decode.Unmarshal(body, &decoded); invalid != nil {
		return decoded, temporalutil.NewRejectionError(invalid)
	}
	return decoded, nil
}

// fillRequestID gives a request that Ops sent in Temporal an ID derived from a source that a reset keeps.
func fillRequestID(origin books.Origin, ref saga.Ref, source string) books.Origin {
	if origin.RequestID == uuid.Nil {
		origin.RequestID = saga.DeriveRequestID(ref, source)
	}
	return origin
}
