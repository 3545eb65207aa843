package db

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	"golang.org/x/sync/errgroup"

	"github.com/reckon-ledger/reckon/internal/domain/books"
)

// writeChanges writes the pending changes of the unit of work: entities, then entries, then events.
func (t *tx) writeChanges(ctx context.Context) error {
	// Encode the events concurrently with the other writes, to shorten the time that locks are held.
	var encoding errgroup.Group
	var rows []*outboxRow
	if emitted := t.Events; len(emitted) > 0 {
		encoding.Go(func() (err error) {
			rows, err = encodeOutboxRows(emitted)
			return err
		})
	}
	err := t.writeEntities(ctx)
	if err == nil {
		err = t.postEntries(ctx, t.Entries)
	}
	if err := cmp.Or(encoding.Wait(), err); err != nil {
		return err
	}
	if err := t.appendToOutbox(ctx, rows); err != nil {
		return err
	}
	for _, alert := range t.DeduplicatedAlerts {
		t.alertOnce(alert, t.Now)
	}
	t.Created, t.Updated, t.Entries, t.Events, t.DeduplicatedAlerts = nil, nil, nil, nil, nil
	return nil
}

func (t *tx) writeEntities(ctx context.Context) error {
	var tables []tableWriter
	created, written := map[tableWriter][]books.Entity{}, make(map[books.Entity]bool, len(t.Created))
	for _, entity := range t.Created {
		table, err := getTableWriter(entity)
		if err != nil {
			return err
		}
		if created[table] == nil {
			tables = append(tables, table)
		}
		created[table], written[entity] = append(created[table], entity), true
		t.trackOpenSaga(entity, false)
	}
	for _, table := range tables {
		if err := table.insert(ctx, t, created[table]); err != nil {
			return err
		}
	}
	for _, entity := range t.Updated {
		table, err := getTableWriter(entity)
		if err != nil {
			return err
		}
		if !written[entity] {
			written[entity] = true
			table.update(t, entity)
			t.trackOpenSaga(entity, true)
		}
	}
	return nil
}

func getTableWriter(entity books.Entity) (tableWriter, error) {
	table, declared := tableWriters[reflect.TypeOf(entity)]
	if !declared {
		return nil, fmt.Errorf("%w: no table is registered for type %T", books.ErrInvariantViolation, entity)
	}
	return table, nil
}
