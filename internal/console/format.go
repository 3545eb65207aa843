package console

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/bojanz/currency"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/shopspring/decimal"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

// maxPayloadShown keeps a page small, whatever other services put in their events.
const maxPayloadShown = 8 << 10

// tones colour a status. One that isn't here is grey.
var tones = map[string]string{
	"settled": "good", "paid": "good", "completed": "good", "active": "good", "accepted": "good", "dispatched": "good",
	"money_received": "good", "confirmed": "good", "resolved": "good", "clean": "good",
	"awaiting_gateway": "wait", "cod_pending": "wait", "cod_collected": "wait", "pending": "wait", "pending_payment": "wait",
	"pending_approval": "wait", "cancelling": "wait", "invited": "wait", "running": "wait",
	"draft": "info", "in_progress": "info", "approved": "info", "open": "info", "accrued": "info",
	"failed": "bad", "rejected": "bad", "mismatched": "bad",
}

var (
	english  = currency.NewLocale("en")
	spelling = strings.NewReplacer("cod_", "COD ", "vat_", "VAT ", "topup", "top-up", "_", " ")
	sayAsIs  = map[string]string{
		"cod": "COD", "sos": "SOS", "api": "API", "format1_findings": "Format 1 findings", "day_end_balance": "Day-end balance",
		"unapplied_return": "Return of unapplied payment", "step_release": "Cancelled step's commission",
	}
)

// pill is a status, in its colour.
type pill struct{ Label, Tone string }

func words(name string) string { return cmp.Or(sayAsIs[name], capital(spelling.Replace(name))) }

// why is a wait's details, without the record's name if they start with it.
func why(wait db.OpenSagaView) string {
	return capital(strings.TrimPrefix(wait.Details, string(wait.Name)+" is "))
}

func capital(s string) string {
	if s == "" || s[0] < 'a' || s[0] > 'z' {
		return s
	}
	return strings.ToUpper(s[:1]) + s[1:]
}

func formatMoney(minor money.Minor, in money.Currency) string {
	formatter := currency.NewFormatter(english)
	formatter.SymbolMap[string(in)] = in.Symbol()
	exact, _ := currency.NewAmountFromInt64(int64(minor), string(in)) // the currency was checked on its way in
	return formatter.Format(exact)
}

func formatRate(rate money.BPS) string { return decimal.New(int64(rate), -2).String() + "%" }

func formatMonth(month calendar.Month) string {
	return month.FirstDay().ToUTCMidnight().Format("Jan 2006")
}

func (v *visit) formatTime(instant time.Time) string {
	return instant.In(v.tenant.TimeZone.Location()).Format("2 Jan 2006, 15:04:05")
}

// getDifferingBookingDate returns bookedOn, or an empty date if that is the day of occurredAt in the tenant's zone.
func (v *visit) getDifferingBookingDate(bookedOn calendar.Date, occurredAt time.Time) calendar.Date {
	if bookedOn == v.tenant.ToDate(occurredAt) {
		return ""
	}
	return bookedOn
}

func (v *visit) since(instant time.Time) string {
	return formatDuration(v.store.Now().Sub(instant).Abs())
}

func (v *visit) relative(instant time.Time) string {
	if instant.After(v.store.Now()) {
		return "in " + v.since(instant)
	}
	return v.since(instant) + " ago"
}

func formatDuration(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%d h", d/time.Hour)
	default:
		return fmt.Sprintf("%d days", d/day)
	}
}

// formatPayload is empty for one that the API withheld.
func formatPayload(payload []byte) string {
	value := jsontext.Value(payload).Clone()
	switch {
	case value.Kind() == 'n':
		return ""
	case len(value) > maxPayloadShown:
		return strings.ToValidUTF8(string(value[:maxPayloadShown]), "") + "…"
	}
	_ = value.Indent(jsontext.WithIndent("  ")) // if it can't be indented, it is shown as it is
	return string(value)
}

// progress is how far an event has got with its consumers.
type progress struct {
	Delivered, Pending int
	Failing            []delivery.EventDelivery
}

func progressOf(deliveries []delivery.EventDelivery) (p progress) {
	for _, d := range deliveries {
		switch {
		case d.Status == delivery.StatusDispatched:
			p.Delivered++
		case d.Status == delivery.StatusFailed || d.Error != "":
			p.Failing = append(p.Failing, d)
		default:
			p.Pending++
		}
	}
	return p
}
