package api

import (
	"context"
	"maps"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/reckon-ledger/reckon/internal/decode"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
)

var errBatchSize = problem.Invalid("items", "must be an array of 1 to %d settlements", saga.MaxBatchWeight)

type settlementBatch struct {
	Items batchItems `json:"items"`
}

// batchItems defers decoding, so that an invalid item doesn't fail the batch.
type batchItems []jsontext.Value

// UnmarshalJSONFrom stops at the first item past the limit.
func (b *batchItems) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '[' {
		return errBatchSize
	}
	for decoder.PeekKind() != ']' && len(*b) <= saga.MaxBatchWeight {
		item, err := decoder.ReadValue()
		if err != nil {
			return err
		}
		*b = append(*b, item.Clone())
	}
	if len(*b) == 0 || len(*b) > saga.MaxBatchWeight {
		return errBatchSize
	}
	_, err := decoder.ReadToken()
	return err
}

// Schema describes each item as a settlement.Request.
func (batchItems) Schema(registry huma.Registry) *huma.Schema {
	item := registry.Schema(reflect.TypeFor[settlement.Request](), true, "")
	return &huma.Schema{Type: huma.TypeArray, Items: item, MinItems: new(1), MaxItems: new(saga.MaxBatchWeight)}
}

type settlementBatchResults struct {
	Results []settlementBatchResult `json:"results" doc:"One for each item, in order."`
}

type settlementBatchResult struct {
	StatusCode int                    `json:"status_code" doc:"What the item would have been answered alone."`
	Settlement *settlement.Settlement `json:"settlement,omitzero"`
	Problem    *Problem               `json:"problem,omitzero"`
}

func (a *API) newSettlementBatchHandler(creator *sagaclient.Creator[settlement.Request, settlement.Settlement]) func(context.Context, requestContext[settlementBatch]) (*settlementBatchResults, error) {
	return func(ctx context.Context, c requestContext[settlementBatch]) (*settlementBatchResults, error) {
		now, items := a.Store.Now(), c.Input.Items
		decodeErrs, valid := make([]error, len(items)), make([]settlement.Request, 0, len(items))
		unbooked := map[ident.ID]*problem.Problem{}
		for i, item := range items {
			var request settlement.Request
			if decodeErrs[i] = decode.UnmarshalAndValidate(item, &request, now); decodeErrs[i] == nil {
				valid = append(valid, request)
			} else {
				maps.Copy(unbooked, findUnbookedCaptures(item, problem.FromError(decodeErrs[i])))
			}
		}
		if err := a.Store.AlertUnbookedCaptures(ctx, c.tenantID(), unbooked); err != nil {
			return nil, err
		}
		created, err := creator.CreateBatch(ctx, c.tenantID(), saga.BatchRequest[settlement.Request]{Origin: c.newOrigin(), Items: valid})
		if err != nil {
			return nil, err
		}
		results := make([]settlementBatchResult, len(items))
		for i := range items {
			result := sagaclient.Result[settlement.Settlement]{Err: decodeErrs[i]}
			if result.Err == nil {
				result, created = created[0], created[1:]
			}
			switch {
			case result.Err != nil:
				document := a.toProblemDocument(c.ginContext, result.Err)
				results[i] = settlementBatchResult{StatusCode: document.Status, Problem: document}
			case result.Duplicate:
				results[i] = settlementBatchResult{StatusCode: http.StatusOK, Settlement: result.Entity}
			default:
				results[i] = settlementBatchResult{StatusCode: http.StatusCreated, Settlement: result.Entity}
			}
		}
		return &settlementBatchResults{Results: results}, nil
	}
}
