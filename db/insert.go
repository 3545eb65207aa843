package db

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
)

// maxInsertRows is the largest row count written with INSERT, which is
// planned once and needs no extra round trip. Above it, COPY is cheaper.
const maxInsertRows = 4

// insertRows inserts rows for the transaction's tenant. As with queueStatement, an error may be returned only by a later statement.
func insertRows[T any](ctx context.Context, t *tx, table string, rows []*T) error {
	tenantID, columns := (*uuidAdapter)(&t.tenantID), append([]string{"tenant_id"}, getColumnLayout[T]().columns...)
	if len(rows) <= maxInsertRows {
		var args []any
		for _, row := range rows {
			args = append(args, newRowMapper[T]().getValues(row, tenantID)...)
		}
		if len(args) > 0 {
			t.queueStatement(buildInsertStatement(table, columns, len(rows)), args...)
		}
		return nil
	}
	if err := t.flush(ctx); err != nil {
		return err
	}
	mapper := newRowMapper[T]()
	_, err := t.conn.CopyFrom(ctx, pgx.Identifier{table}, columns,
		pgx.CopyFromSlice(len(rows), func(i int) ([]any, error) { return mapper.getValues(rows[i], tenantID), nil }))
	if err != nil {
		return fmt.Errorf("insert %s: %w", table, err)
	}
	return nil
}

func buildInsertStatement(table string, columns []string, rowCount int) statement {
	tuples, placeholders := make([]string, rowCount), make([]string, len(columns))
	for row := range tuples {
		for column := range placeholders {
			placeholders[column] = "$" + strconv.Itoa(row*len(columns)+column+1)
		}
		tuples[row] = "(" + strings.Join(placeholders, ", ") + ")"
	}
	return statement(fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", table, strings.Join(columns, ", "), strings.Join(tuples, ", ")))
}
