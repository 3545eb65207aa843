package db

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
)

const uuidTextLength = 36

// entityPointer is a pointer to a struct that the domain can create and update.
type entityPointer[T any] interface {
	*T
	books.Entity
}

// table is a table or view with one row per T, keyed by tenant_id and keyColumn.
type table[T any] struct {
	name, keyColumn string
	getKey          func(*T) ident.ID
	keyIsUUID       bool
	selectByKeys    statement
	updateRow       statement
	// populate, if set, is called by Reader to set the fields that have no column.
	populate populateFunc[T]
}

type populateFunc[T any] func(ctx context.Context, s *Store, tenantID uuid.UUID, rows []*T) error

// tableWriter is the part of a table that a commit needs.
type tableWriter interface {
	insert(ctx context.Context, t *tx, entities []books.Entity) error
	update(t *tx, changed books.Entity)
}

// tableWriters maps each entity type to its table.
var tableWriters = map[reflect.Type]tableWriter{}

// newTable declares the table that stores entities of type T.
func newTable[T any, R entityPointer[T]](name, key string) *table[T] {
	declared := newView[T, R](name, key)
	tableWriters[reflect.TypeFor[R]()] = declared
	return declared
}

// newView declares a read-only table or view.
func newView[T any, R entityPointer[T]](name, key string) *table[T] {
	layout := getColumnLayout[T]()
	keyIndex := slices.Index(layout.columns, key)
	declared := &table[T]{
		name: name, keyColumn: key,
		getKey:    func(row *T) ident.ID { return R(row).Key() },
		keyIsUUID: reflect.TypeFor[T]().FieldByIndex(layout.fields[keyIndex]).Type == reflect.TypeFor[uuid.UUID](),
	}
	// LATERAL with LIMIT forces an index lookup per key, regardless of the planner's statistics.
	declared.selectByKeys = statement(fmt.Sprintf(
		"SELECT found.* FROM unnest($2::text[]) AS requested (key), LATERAL (SELECT * FROM %s WHERE tenant_id = $1 AND %s = requested.key%s LIMIT 1) found",
		name, key, declared.getKeyCast()))
	assignments := make([]string, len(layout.columns))
	for i, column := range layout.columns {
		assignments[i] = fmt.Sprintf("%s = $%d", column, i+3)
	}
	declared.updateRow = statement(fmt.Sprintf("UPDATE %s SET %s WHERE tenant_id = $1 AND %s = $2::text%s",
		name, strings.Join(assignments, ", "), key, declared.getKeyCast()))
	return declared
}

func (tb *table[T]) withPopulateFunc(populate populateFunc[T]) *table[T] {
	tb.populate = populate
	return tb
}

func (tb *table[T]) getKeyCast() string {
	if tb.keyIsUUID {
		return "::uuid"
	}
	return ""
}

func (tb *table[T]) isValidKey(key ident.ID) bool {
	if tb.keyIsUUID {
		return len(key) == uuidTextLength && uuid.Validate(string(key)) == nil
	}
	return key.Validate() == nil
}

// getEntityName returns the name of T for use in error messages.
func (tb *table[T]) getEntityName() string {
	return strings.ToLower(wordBoundary.ReplaceAllString(reflect.TypeFor[T]().Name(), "$1$3 $2$4"))
}

// find returns the rows that exist among keys, by key.
func (tb *table[T]) find(ctx context.Context, executor queryExecutor, tenantID uuid.UUID, keys ...ident.ID) (map[ident.ID]*T, error) {
	found, validKeys := map[ident.ID]*T{}, tb.filterValidKeys(keys)
	if len(validKeys) == 0 {
		return found, nil
	}
	return found, forEachRow(ctx, executor, tb.newRowCollector(found), tb.selectByKeys, tenantID, validKeys)
}

// load is find within a transaction, which should hold the rows' locks.
func (tb *table[T]) load(ctx context.Context, t *tx, keys ...ident.ID) (map[ident.ID]*T, error) {
	return tb.find(ctx, t, t.tenantID, keys...)
}

// queueLoad is load, except that the map is filled by the transaction's next read.
func (tb *table[T]) queueLoad(t *tx, keys ...ident.ID) map[ident.ID]*T {
	found := map[ident.ID]*T{}
	if validKeys := tb.filterValidKeys(keys); len(validKeys) > 0 {
		queueQuery(t, tb.newRowCollector(found), tb.selectByKeys, t.tenantID, validKeys)
	}
	return found
}

func (tb *table[T]) filterValidKeys(keys []ident.ID) []string {
	return slices.DeleteFunc(toStrings(keys), func(key string) bool { return !tb.isValidKey(ident.ID(key)) })
}

func (tb *table[T]) newRowCollector(found map[ident.ID]*T) func(*T) error {
	return func(row *T) error {
		found[tb.getKey(row)] = new(*row)
		return nil
	}
}

func (tb *table[T]) insert(ctx context.Context, t *tx, entities []books.Entity) error {
	return insertRows(ctx, t, tb.name, mapSlice(entities, asRow[T]))
}

func (tb *table[T]) update(t *tx, changed books.Entity) {
	t.queueStatement(tb.updateRow, newRowMapper[T]().getValues(asRow[T](changed), t.tenantID, changed.Key())...)
}

func asRow[T any](entity books.Entity) *T {
	row, _ := any(entity).(*T) // tableWriters is keyed by this type
	return row
}

func toStrings[S ~string](values []S) []string {
	return mapSlice(values, func(value S) string { return string(value) })
}
