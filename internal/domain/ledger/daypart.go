package ledger

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/money"
)

// maxPartEntries bounds the entries that a balance query reads for an instant within a part.
const maxPartEntries = 1000

type dayKey struct {
	Currency    money.Currency
	EffectiveOn calendar.Date
}

// DayPart holds up to maxPartEntries of an Aggregate's entries with the same date and currency.
type DayPart struct {
	dayKey
	FirstAt, LastAt time.Time
	EntryIDs        []uuid.UUID
	// Totals are per account and per VAT rate only. Per-owner totals would be as numerous as the entries.
	totalSet
}

// assignPart adds e to the current part of its date and currency, and returns that part.
func (a *Aggregate) assignPart(e *Entry) *DayPart {
	if a.currentParts == nil {
		a.currentParts = map[dayKey]*DayPart{}
	}
	day := dayKey{e.Currency, e.EffectiveOn}
	part := a.currentParts[day]
	switch {
	case part == nil || len(part.EntryIDs) == maxPartEntries:
		part = &DayPart{dayKey: day, FirstAt: e.EffectiveAt, LastAt: e.EffectiveAt}
		a.currentParts[day], a.Parts = part, append(a.Parts, part)
	case e.EffectiveAt.Before(part.FirstAt):
		part.FirstAt = e.EffectiveAt
	case e.EffectiveAt.After(part.LastAt):
		part.LastAt = e.EffectiveAt
	}
	part.EntryIDs = append(part.EntryIDs, e.JournalEntryID)
	return part
}
