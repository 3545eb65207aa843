package audit

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/reckon-ledger/reckon/torture/record"
)

// Evidence is what each party has on record once a run has come to rest.
type Evidence struct {
	Tenants []record.Tenant
	// Began says which warranty months had ended.
	Began time.Time
	Calls []*record.Call
	// Entries are in the order in which they were made, and Events in the order in which they were written.
	Entries []Entry
	Events  []Event
	// Refunds are those that the gateway made.
	Refunds []GatewayRefund
	// Webhook and Kafka are in the order of arrival, repeats included.
	Webhook, Kafka []Arrival
}

// Entry is a row of the journal. Debits are positive.
type Entry struct {
	ID, TenantID, Kind, RecordID, OrderID, Currency string
	Accounts, Owners                                []string
	Amounts                                         []int64
	// EffectiveOn is the booking date, as YYYY-MM-DD.
	EffectiveOn string
}

// Event is a row of the outbox.
type Event struct {
	ID, TenantID, Name, Key string
	// EntryID is the journal entry that its payload names, if any.
	EntryID string
}

// GatewayRefund is money that the gateway has sent back.
type GatewayRefund struct {
	RefundID, GatewayRef string
	AmountMinor          int64
	Currency             string
}

// Arrival is one delivery of an event. Order is promised within a stream, which for Kafka is a topic.
type Arrival struct{ Stream, EventID string }

// ReadBooks fills in the entries and the events.
func (e *Evidence) ReadBooks(ctx context.Context, conn *pgx.Conn) (err error) {
	// An entry's id is made under its locks, and sorts by time.
	e.Entries, err = readAll[Entry](ctx, conn, `
		SELECT journal_entry_id::text, tenant_id::text, kind, record_id::text, coalesce(order_id::text, ''), currency::text, accounts, owners, amounts, to_char(effective_on, 'YYYY-MM-DD')
		FROM journal_entries ORDER BY journal_entries.journal_entry_id`)
	if err != nil {
		return fmt.Errorf("read the journal: %w", err)
	}
	e.Events, err = readAll[Event](ctx, conn, `
		SELECT event_id::text, tenant_id::text, event_name::text, ordering_key::text, coalesce(payload->>'journal_entry_id', '')
		FROM outbox ORDER BY id`)
	if err != nil {
		return fmt.Errorf("read the outbox: %w", err)
	}
	return nil
}

func readAll[Row any](ctx context.Context, conn *pgx.Conn, sql string) ([]Row, error) {
	rows, _ := conn.Query(ctx, sql) // its error comes with the rows
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Row])
}
