package earning

import (
	"slices"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
)

// HoldAfterApprovalAlert is raised for a hold on earnings whose payout order is already approved.
const HoldAfterApprovalAlert books.AlertKind = "hold_after_approval"

// AlertHoldAfterApproval raises one alert per approved payout order that contains a held earning, because its items
// stay frozen. subject is the ID of the entity that caused the hold.
func AlertHoldAfterApproval(uow *books.UnitOfWork, hold Hold, subject ident.ID, held []*Earning) {
	var alerted []uuid.UUID
	for _, e := range held {
		if e.Frozen && !slices.Contains(alerted, e.PayoutOrderID) {
			alerted = append(alerted, e.PayoutOrderID)
			uow.RaiseAlert(HoldAfterApprovalAlert, ident.ID(e.PayoutOrderID.String()),
				"%s on %s holds earnings of %s that are in an approved payout order; its items stay frozen, so reject it if they must not be paid", hold, subject, e.RecipientID)
		}
	}
}
