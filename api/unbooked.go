package api

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
)

// maxInspectedBody bounds the memory of a rejection. No valid request that claims a single capture is larger.
const maxInspectedBody = 512 << 10

// captureFields are the members in which any route's body can claim a capture. They are read leniently, from a body that was rejected.
type captureFields struct {
	GatewayRef ident.ID           `json:"gateway_ref"`
	Outcome    settlement.Outcome `json:"outcome"`
	Payment    *captureFields     `json:"payment"`
	Payload    *captureFields     `json:"payload"`
	Settlement *captureFields     `json:"settlement"`
}

// getCapturedRef returns the gateway_ref that the fields report as captured, if they have one.
func (f *captureFields) getCapturedRef() ident.ID {
	for f != nil && f.GatewayRef == "" {
		f = cmp.Or(f.Payment, f.Payload, f.Settlement)
	}
	if f == nil || f.Outcome == settlement.OutcomeFailed {
		return ""
	}
	return f.GatewayRef
}

// findUnbookedCaptures maps each gateway_ref that a rejected body or its batch items report as captured to rejection.
func findUnbookedCaptures(body []byte, rejection *problem.Problem) map[ident.ID]*problem.Problem {
	if len(body) > maxInspectedBody {
		return nil
	}
	var request struct {
		captureFields
		Items []*captureFields `json:"items"`
	}
	_ = json.Unmarshal(body, &request) // a member of the wrong type is skipped, and the rest are still read
	unbooked := map[ident.ID]*problem.Problem{}
	for _, fields := range append(request.Items, &request.captureFields) {
		if ref := fields.getCapturedRef(); ref != "" {
			unbooked[ref] = rejection
		}
	}
	return unbooked
}

// alertUnbookedCapture raises an alert if a body that claims a capture was rejected with a 4xx. It returns the error to respond with.
func (a *API) alertUnbookedCapture(ctx context.Context, tenantID uuid.UUID, body []byte, cause error) error {
	rejection := problem.FromError(cause)
	if rejection == nil || rejection.Status >= http.StatusTooManyRequests {
		return cause
	}
	return cmp.Or(a.Store.AlertUnbookedCaptures(ctx, tenantID, findUnbookedCaptures(body, rejection)), cause)
}
