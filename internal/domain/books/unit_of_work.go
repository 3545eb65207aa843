// Package books defines the unit of work of one transaction. Each decision adds its entries, events and entities to a
// UnitOfWork, and the store commits them atomically.
package books

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

// UnitOfWork holds a transaction's inputs and its pending writes.
type UnitOfWork struct {
	Now    time.Time
	Tenant *tenant.Tenant
	Run    Run
	Origin Origin
	NewID  func() uuid.UUID
	// Balances holds the live balances that the transaction has locked. Post keeps them current.
	Balances map[ledger.BalanceKey]money.Minor
	// Movements holds the daily changes of those balances, complete for every day after MovementsAfter.
	Movements      map[ledger.BalanceKey][]DayMovement
	MovementsAfter calendar.Date

	Entries []ledger.Entry
	Events  []Event
	Created []Entity
	Updated []Entity
	// DeduplicatedAlerts are written unless an alert with the same subject and message exists.
	DeduplicatedAlerts []Alert

	postErr error
}

// Event is a payload to be inserted into the outbox.
type Event struct {
	EventID    uuid.UUID
	OccurredAt time.Time
	TraceID    string
	Payload    events.Payload
}

// Preallocate reserves slice capacity for decisionCount decisions of typical size.
func (uow *UnitOfWork) Preallocate(decisionCount int) {
	const events, entities = 4, 3
	uow.Entries, uow.Events, uow.Created = slices.Grow(uow.Entries, decisionCount), slices.Grow(uow.Events, events*decisionCount), slices.Grow(uow.Created, entities*decisionCount)
}

// Post adds an entry without its zero lines and returns its ID, or uuid.Nil if every line is zero. EffectiveAt
// defaults to Now. An entry that can't be posted makes the enclosing RunDecision fail.
func (uow *UnitOfWork) Post(entry ledger.Entry, lines ...ledger.Line) uuid.UUID {
	entry.Lines = slices.DeleteFunc(slices.Clone(lines), ledger.Line.IsZero)
	if len(entry.Lines) == 0 || uow.postErr != nil {
		return uuid.Nil
	}
	if entry.EffectiveAt.IsZero() {
		entry.EffectiveAt = uow.Now
	}
	entry.EffectiveAt, entry.EffectiveOn = uow.Tenant.GetEffectiveTime(entry.EffectiveAt)
	entry.JournalEntryID, entry.RecordedAt, entry.KeyID = uow.NewID(), uow.Now, uow.Origin.KeyID
	if uow.postErr = uow.validateEntry(&entry); uow.postErr != nil {
		return uuid.Nil
	}
	uow.Entries = append(uow.Entries, entry)
	uow.applyToBalances(&entry, +1)
	uow.postErr = uow.checkLimits(&entry)
	for _, change := range uow.listBalanceChanges(&entry, ledger.AgentDebt) {
		uow.Emit(events.AgentDebtChanged(change))
	}
	return entry.JournalEntryID
}

// PostAndPublish is Post for an entry whose effect on wallets and loyalty no other event reports.
func (uow *UnitOfWork) PostAndPublish(entry ledger.Entry, lines ...ledger.Line) uuid.UUID {
	entryID := uow.Post(entry, lines...)
	if entryID == uuid.Nil {
		return entryID
	}
	posted := &uow.Entries[len(uow.Entries)-1]
	for _, change := range uow.listBalanceChanges(posted, ledger.CustomerWallet, ledger.PartnerWallet, ledger.LoyaltyLiability) {
		uow.Emit(events.CustomerBalanceChanged(change))
	}
	return entryID
}

// validateEntry returns ErrInvariantViolation if the lines are invalid or change a live balance that is not locked.
func (uow *UnitOfWork) validateEntry(entry *ledger.Entry) error {
	if err := entry.Lines.Validate(); err != nil {
		return fmt.Errorf("%w: %s entry of %s: %s", ErrInvariantViolation, entry.Kind, entry.RecordID, err.Error())
	}
	for _, key := range entry.Lines.ListLiveBalanceKeys(entry.Currency) {
		if _, locked := uow.Balances[key]; !locked {
			return fmt.Errorf("%w: %s of %s was not locked", ErrInvariantViolation, key.Account, key.OwnerID)
		}
	}
	return nil
}

// Emit adds an event to the outbox.
func (uow *UnitOfWork) Emit(payload events.Payload) {
	uow.Events = append(uow.Events, Event{EventID: uow.NewID(), OccurredAt: uow.Now, TraceID: uow.Origin.TraceID, Payload: payload})
}

// Create registers a new entity. Its field values are read at commit time.
func (uow *UnitOfWork) Create(entity Entity) {
	if fields := uow.updateAuditFields(entity); fields != nil {
		fields.CreatedAt, fields.CreatedBy, fields.RequestID = uow.Now, uow.Origin.KeyID, uow.Origin.RequestID
	}
	uow.Created = append(uow.Created, entity)
}

// Update marks a loaded entity as changed.
func (uow *UnitOfWork) Update(entity Entity) {
	uow.updateAuditFields(entity)
	uow.Updated = append(uow.Updated, entity)
}

func (uow *UnitOfWork) updateAuditFields(entity Entity) *AuditFields {
	audited, ok := entity.(Audited)
	if !ok {
		return nil
	}
	fields := audited.GetAuditFields()
	fields.Run, fields.UpdatedAt, fields.UpdatedBy = uow.Run, uow.Now, uow.Origin.KeyID
	return fields
}

// RaiseAlert adds an alert. Any key with the read scope sees the message, so it must not contain a payout's amount.
func (uow *UnitOfWork) RaiseAlert(kind AlertKind, subject ident.ID, format string, args ...any) {
	uow.Create(&Alert{AlertID: uow.NewID(), Kind: kind, Subject: subject, Message: fmt.Sprintf(format, args...), CreatedAt: uow.Now})
}

// RaiseAlertOnce is RaiseAlert for input that may be redelivered. The transaction must hold the lock on subject.
func (uow *UnitOfWork) RaiseAlertOnce(kind AlertKind, subject ident.ID, format string, args ...any) {
	uow.DeduplicatedAlerts = append(uow.DeduplicatedAlerts, Alert{Kind: kind, Subject: subject, Message: fmt.Sprintf(format, args...)})
}
