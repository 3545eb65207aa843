package db

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// Limits on a page of a list.
const (
	DefaultPageSize = 100
	MaxPageSize     = 1000
)

var errInvalidCursor = problem.Invalid("cursor", "is invalid: pass next_cursor from the previous page")

// Paging selects one page of a list.
type Paging struct {
	Cursor string `json:"cursor,omitzero" doc:"The next_cursor of the page before."`
	Limit  *int   `json:"limit,omitzero" minimum:"1" maximum:"1000" default:"100"`
}

// Validate checks the limit.
func (p Paging) Validate() error {
	if p.getPageSize() < 1 || p.getPageSize() > MaxPageSize {
		return problem.Invalid("limit", "must be from 1 to %d", MaxPageSize)
	}
	return nil
}

func (p Paging) getPageSize() int {
	if p.Limit == nil {
		return DefaultPageSize
	}
	return *p.Limit
}

func (p Paging) getPaging() Paging { return p }

// Page is part of a list.
type Page[T any] struct {
	Items      []T     `json:"items"`
	NextCursor *string `json:"next_cursor" doc:"Null on the last page."`
}

// newPage builds a page from rows, which must have been read with a limit of the page size plus one.
func newPage[T any](rows []T, paging Paging, getCursor func(*T) string) Page[T] {
	if size := paging.getPageSize(); len(rows) > size {
		return Page[T]{Items: rows[:size], NextCursor: new(getCursor(&rows[size-1]))}
	}
	return Page[T]{Items: rows}
}

// PaginateSlice returns one page of rows, a complete list sorted by getKey.
func PaginateSlice[T any](rows []T, paging Paging, getKey func(*T) string) Page[T] {
	return newPage(slices.DeleteFunc(rows, func(row T) bool { return getKey(&row) <= paging.Cursor }), paging, getKey)
}

// Filter is a struct that embeds Paging. Each other non-zero field must equal the column of the same name.
type Filter interface{ getPaging() Paging }

// Reader reads one entity type, for any tenant.
type Reader[T any] struct {
	store *Store
	table *table[T]
}

// Get returns one entity, or a not_found problem.
func (r Reader[T]) Get(ctx context.Context, tenantID uuid.UUID, id ident.ID) (*T, error) {
	found, err := r.Find(ctx, tenantID, id)
	if err != nil {
		return nil, err
	}
	for _, row := range found { // a UUID key is returned in lower case, so it may differ from id
		return row, nil
	}
	return nil, problem.NotFound(r.table.getEntityName(), id)
}

// Find returns the entities that exist among ids.
func (r Reader[T]) Find(ctx context.Context, tenantID uuid.UUID, ids ...ident.ID) (map[ident.ID]*T, error) {
	found, err := r.table.find(ctx, r.store, tenantID, ids...)
	if err == nil && r.table.populate != nil {
		err = r.table.populate(ctx, r.store, tenantID, slices.Collect(maps.Values(found)))
	}
	return found, err
}

// List returns a page of entities ordered by ID.
func (r Reader[T]) List(ctx context.Context, tenantID uuid.UUID, filter Filter) (Page[T], error) {
	paging, args, conditions := filter.getPaging(), []any{customPlanMode, tenantID}, []string{"tenant_id = $1"}
	addCondition := func(condition string, value any) {
		conditions, args = append(conditions, fmt.Sprintf(condition, len(args))), append(args, value)
	}
	if paging.Cursor != "" {
		if !r.table.isValidKey(ident.ID(paging.Cursor)) {
			return Page[T]{}, errInvalidCursor
		}
		addCondition(r.table.keyColumn+" > $%d::text"+r.table.getKeyCast(), paging.Cursor)
	}
	for field, value := range reflect.ValueOf(filter).Fields() {
		if _, isPaging := filter.(Paging); !isPaging && !field.Anonymous && !value.IsZero() {
			addCondition(getColumnName(field)+" = $%d", value.Interface())
		}
	}
	rows, err := queryRows[T](ctx, r.store, statement(fmt.Sprintf("SELECT * FROM %s WHERE %s ORDER BY %s LIMIT %d",
		r.table.name, strings.Join(conditions, " AND "), r.table.keyColumn, paging.getPageSize()+1)), args...)
	if err == nil && r.table.populate != nil {
		listed := make([]*T, len(rows))
		for i := range rows {
			listed[i] = &rows[i]
		}
		err = r.table.populate(ctx, r.store, tenantID, listed)
	}
	return newPage(rows, paging, func(row *T) string { return string(r.GetKey(row)) }), err
}

// GetKey returns an entity's ID.
func (r Reader[T]) GetKey(entity *T) ident.ID { return r.table.getKey(entity) }
