package db

import (
	"context"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
)

// columnLayout maps a struct to columns. Each exported field, including promoted ones, maps to its
// name in snake case. Structs and slices of structs are jsonb. A field tagged db:"-" has no column.
type columnLayout struct {
	columns []string
	fields  [][]int
}

var (
	layoutCache  sync.Map // reflect.Type → *layout
	wordBoundary = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z]{2})|(VAT)(BPS)`)
)

func getColumnLayout[T any]() *columnLayout {
	cached, _ := layoutCache.Load(reflect.TypeFor[T]())
	if found, ok := cached.(*columnLayout); ok {
		return found
	}
	built := &columnLayout{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if field.IsExported() && !field.Anonymous && field.Tag.Get("db") != "-" {
			built.columns = append(built.columns, getColumnName(field))
			built.fields = append(built.fields, field.Index)
		}
	}
	layoutCache.Store(reflect.TypeFor[T](), built)
	return built
}

func getColumnName(field reflect.StructField) string {
	return strings.ToLower(wordBoundary.ReplaceAllString(field.Name, "$1$3${5}_$2$4$6"))
}

// rowMapper converts between T and rows through a reusable T, so that its field adapters are allocated only once.
type rowMapper[T any] struct {
	*columnLayout
	row      T
	fields   []reflect.Value
	adapters []any
	values   []any
}

func newRowMapper[T any]() *rowMapper[T] {
	c := &rowMapper[T]{columnLayout: getColumnLayout[T]()}
	for _, index := range c.columnLayout.fields {
		field := reflect.ValueOf(&c.row).Elem().FieldByIndex(index)
		c.fields, c.adapters = append(c.fields, field), append(c.adapters, newFieldAdapter(field))
	}
	return c
}

// getValues returns leading followed by the column values of row. The result is valid until the next call.
func (c *rowMapper[T]) getValues(row *T, leading ...any) []any {
	c.row, c.values = *row, append(c.values[:0], leading...)
	for i, adapter := range c.adapters {
		if adapter == nil {
			adapter = c.fields[i].Interface()
		}
		c.values = append(c.values, adapter)
	}
	return c.values
}

// getScanTargets returns the scan destination of each result column. Columns with no field in T are skipped.
func (c *rowMapper[T]) getScanTargets(rows pgx.Rows) []any {
	targets := make([]any, len(rows.FieldDescriptions()))
	for i, column := range rows.FieldDescriptions() {
		if index := slices.Index(c.columns, column.Name); index >= 0 {
			if targets[i] = c.adapters[index]; targets[i] == nil {
				targets[i] = c.fields[index].Addr().Interface()
			}
		}
	}
	return targets
}

// queryExecutor runs statements on the pool or in a transaction.
type queryExecutor interface {
	query(ctx context.Context, read func(pgx.Rows) error, sql statement, args ...any) error
}

func (s *Store) query(ctx context.Context, read func(pgx.Rows) error, sql statement, args ...any) error {
	return executeQuery(ctx, s.pool, read, sql, args...)
}

// querier is a pool or a connection.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

func executeQuery(ctx context.Context, conn querier, read func(pgx.Rows) error, sql statement, args ...any) error {
	rows, err := conn.Query(ctx, string(sql), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	return read(rows)
}

// customPlanMode, passed as the first argument, forces a custom plan for a statement whose best plan depends on its arguments.
const customPlanMode = pgx.QueryExecModeCacheDescribe

// forEachRow calls visit for each result row. The struct passed to visit is reused.
func forEachRow[T any](ctx context.Context, executor queryExecutor, visit func(*T) error, sql statement, args ...any) error {
	if err := executor.query(ctx, newRowScanner(visit), sql, args...); err != nil {
		return fmt.Errorf("read %s: %w", reflect.TypeFor[T](), err)
	}
	return nil
}

// queueQuery is forEachRow for a statement that is sent with the transaction's next read or its commit.
func queueQuery[T any](t *tx, visit func(*T) error, sql statement, args ...any) {
	t.pendingBatch.Queue(string(sql), args...).Query(newRowScanner(visit))
}

func newRowScanner[T any](visit func(*T) error) func(pgx.Rows) error {
	return func(rows pgx.Rows) error {
		var c *rowMapper[T]
		var targets []any
		for rows.Next() {
			if c == nil {
				c = newRowMapper[T]()
				targets = c.getScanTargets(rows)
			}
			c.row = *new(T)
			if err := rows.Scan(targets...); err != nil {
				return err
			}
			if err := visit(&c.row); err != nil {
				return err
			}
		}
		return rows.Err()
	}
}

// queryRows returns a statement's rows as structs.
func queryRows[T any](ctx context.Context, executor queryExecutor, sql statement, args ...any) ([]T, error) {
	var rows []T
	err := forEachRow(ctx, executor, func(row *T) error {
		rows = append(rows, *row)
		return nil
	}, sql, args...)
	return rows, err
}

// queryRow returns the first result row, or errNoRows if there is none.
func queryRow[T any](ctx context.Context, executor queryExecutor, errNoRows error, sql statement, args ...any) (*T, error) {
	rows, err := queryRows[T](ctx, executor, sql, args...)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, errNoRows
	}
	return &rows[0], nil
}

// queryRowOrZero returns the first result row, or the zero T if there is none.
func queryRowOrZero[T any](ctx context.Context, executor queryExecutor, sql statement, args ...any) (row T, err error) {
	rows, err := queryRows[T](ctx, executor, sql, args...)
	if len(rows) > 0 {
		row = rows[0]
	}
	return row, err
}
