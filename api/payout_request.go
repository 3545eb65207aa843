package api

import (
	"context"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/sagaclient"
)

// PayoutOrderRequest is the body of POST /payout-orders. AllRecipients is not part of payout.Request, so a draft for
// everyone has the same request hash with or without it.
type PayoutOrderRequest struct {
	payout.Request
	RecipientIDs  recipientList `json:"recipient_ids,omitzero" minItems:"1" maxItems:"1000" doc:"Whom to pay. Omitting it means everyone, but null is an error."`
	AllRecipients optionalBool  `json:"all_recipients,omitzero" doc:"True pays everyone, and excludes recipient_ids. False requires recipient_ids."`
}

// Validate checks that AllRecipients agrees with RecipientIDs.
func (r PayoutOrderRequest) Validate() error {
	switch hasRecipients := r.RecipientIDs != nil; {
	case r.AllRecipients.value && hasRecipients:
		return problem.Invalid("all_recipients", "must not be true when recipient_ids is given")
	case r.AllRecipients.isSet && !r.AllRecipients.value && !hasRecipients:
		return problem.Invalid("recipient_ids", "is required when all_recipients is false")
	default:
		return r.toDomainRequest().Validate()
	}
}

func (r PayoutOrderRequest) toDomainRequest() payout.Request {
	r.Request.RecipientIDs = r.RecipientIDs
	return r.Request
}

func registerCreatePayoutOrder(a *API, r route, creator *sagaclient.Creator[payout.Request, payout.Order]) {
	r.isCreate = true
	registerRoute(a, r, func(ctx context.Context, c requestContext[PayoutOrderRequest]) (*payout.Order, error) {
		return createEntity(ctx, c, c.Input.toDomainRequest(), creator)
	})
}

// recipientList rejects null, which is how many clients encode a list with no elements.
type recipientList []ident.ID

func (l *recipientList) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == 'n' {
		return problem.Invalid("recipient_ids", "must not be null: pass a list of IDs, or omit it and set all_recipients to true")
	}
	return json.UnmarshalDecode(decoder, (*[]ident.ID)(l))
}

// optionalBool distinguishes false from an omitted field. Unlike *bool, it is a plain bool in the generated client.
type optionalBool struct{ isSet, value bool }

func (b *optionalBool) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	b.isSet = decoder.PeekKind() != 'n'
	return json.UnmarshalDecode(decoder, &b.value)
}

// Schema implements huma.SchemaProvider.
func (optionalBool) Schema(huma.Registry) *huma.Schema { return &huma.Schema{Type: huma.TypeBoolean} }
