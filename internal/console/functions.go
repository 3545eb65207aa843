package console

import (
	"fmt"
	"html/template"
	"net/http"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

// functions are what templates may call. Those that take any take each of the domain's string types.
func (v *visit) functions() template.FuncMap {
	return template.FuncMap{
		"money": formatMoney, "percent": formatRate, "month": formatMonth, "payload": formatPayload,
		"when": v.formatTime, "since": v.since, "relative": v.relative, "chart": chartOf,
		"seconds":  func(seconds int64) string { return formatDuration(time.Duration(seconds) * time.Second) },
		"words":    func(name any) string { return words(fmt.Sprint(name)) },
		"sentence": func(detail string) string { return capital(detail) + "." },
		"status":   func(name any) pill { return pill{words(fmt.Sprint(name)), tones[fmt.Sprint(name)]} },
		"why":      why, "noun": func(wait db.OpenSagaView) string { return words(kindOfSaga(wait.Saga).Noun) },
		"future":   func(instant time.Time) bool { return instant.After(v.store.Now()) },
		"isSet":    func(id uuid.UUID) bool { return id != uuid.Nil },
		"reason":   http.StatusText,
		"accounts": ledger.ListAccounts,
		"progress": progressOf,

		"may": v.may, "proof": v.proof, "here": v.here, "change": v.change, "under": under, "alertAddress": v.alertAddress,
		"newIdempotencyKey": newIdempotencyKey, "getDifferingBookingDate": v.getDifferingBookingDate,

		"cursor": func(next *string) string { return v.change("cursor", *next) },
		"run":    v.runAddress, "runs": v.runsAddress, "waitLink": v.waitLink,
		"to": func(noun string, id any) link { return v.link(kindNamed(noun), ident.ID(fmt.Sprint(id))) },

		"orderButtons": func(s *settlement.Settlement) []button {
			return v.buttons(orders.address(s.OrderID), settlementCommands(s))
		},
		"refundButtons": func(r *refund.Refund) []button { return v.buttons(refunds.address(r.RefundID), refundCommands(r)) },
		"stepButtons":   func(s *step.Step) []button { return v.buttons(steps.address(s.OrderStepID), stepCommands(s)) },
		"claimButtons": func(c *warranty.Claim) []button {
			return v.buttons(claims.address(c.WarrantyClaimID), claimCommands(c))
		},
		"buildUnappliedButtons": v.buildUnappliedButtons,
		"buildAlertButtons": func(alert *books.AlertState) []button {
			return v.buttons(alertKind.address(alert.Key()), buildAlertCommands(alert))
		},
		"payoutButtons": func(s payout.Summary) []button {
			return v.buttons(payouts.address(s.Key()), payoutCommands(&payout.Order{Summary: s}))
		},
	}
}
