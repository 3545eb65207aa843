package db

import (
	"reflect"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
)

// An adapter converts between a struct field and a column. An empty string, a nil
// UUID and a zero time map to NULL, so optional domain fields need no pointers.
type (
	textAdapter struct{ field reflect.Value }
	intAdapter  struct{ field reflect.Value }
	uuidAdapter uuid.UUID
	timeAdapter time.Time
)

// newFieldAdapter returns the adapter for field, or nil if pgx handles its type natively.
func newFieldAdapter(field reflect.Value) any {
	switch target := field.Addr().Interface().(type) {
	case *uuid.UUID:
		return (*uuidAdapter)(target)
	case *time.Time:
		return (*timeAdapter)(target)
	}
	switch {
	case field.Kind() == reflect.String:
		return &textAdapter{field}
	case field.CanInt():
		return &intAdapter{field}
	default:
		return nil
	}
}

func (c *textAdapter) TextValue() (pgtype.Text, error) {
	return pgtype.Text{String: c.field.String(), Valid: c.field.Len() > 0}, nil
}

func (c *textAdapter) ScanText(text pgtype.Text) error {
	c.field.SetString(text.String)
	return nil
}

func (c *textAdapter) DateValue() (pgtype.Date, error) {
	return pgtype.Date{Time: calendar.Date(c.field.String()).ToUTCMidnight(), Valid: c.field.Len() > 0}, nil
}

func (c *textAdapter) ScanDate(date pgtype.Date) error {
	if date.Valid {
		c.field.SetString(string(calendar.ToDate(date.Time, time.UTC)))
	}
	return nil
}

func (c *intAdapter) Int64Value() (pgtype.Int8, error) {
	return pgtype.Int8{Int64: c.field.Int(), Valid: true}, nil
}

func (c *intAdapter) ScanInt64(number pgtype.Int8) error {
	c.field.SetInt(number.Int64)
	return nil
}

func (c *uuidAdapter) UUIDValue() (pgtype.UUID, error) {
	return pgtype.UUID{Bytes: *c, Valid: uuid.UUID(*c) != uuid.Nil}, nil
}

func (c *uuidAdapter) ScanUUID(id pgtype.UUID) error {
	*c = id.Bytes
	return nil
}

func (c *timeAdapter) TimestamptzValue() (pgtype.Timestamptz, error) {
	return nullIfZero(time.Time(*c)), nil
}

func (c *timeAdapter) ScanTimestamptz(timestamp pgtype.Timestamptz) error {
	*c = timeAdapter(timestamp.Time.UTC())
	return nil
}

func nullIfZero(timestamp time.Time) pgtype.Timestamptz {
	return pgtype.Timestamptz{Time: timestamp, Valid: !timestamp.IsZero()}
}

// registerCodecs makes jsonb columns use the same JSON encoding as the API.
func registerCodecs(types *pgtype.Map) {
	marshal := func(value any) ([]byte, error) { return json.Marshal(value) }
	unmarshal := func(data []byte, target any) error { return json.Unmarshal(data, target) }
	types.RegisterType(&pgtype.Type{Name: "jsonb", OID: pgtype.JSONBOID, Codec: &pgtype.JSONBCodec{Marshal: marshal, Unmarshal: unmarshal}})
}

// toPgUUIDs converts ids to pgtype.UUID, which pgx encodes without formatting them as text.
func toPgUUIDs(ids []uuid.UUID) []pgtype.UUID {
	return mapSlice(ids, func(id uuid.UUID) pgtype.UUID { return pgtype.UUID{Bytes: id, Valid: true} })
}

func mapSlice[T, R any](items []T, transform func(T) R) []R {
	results := make([]R, len(items))
	for i, item := range items {
		results[i] = transform(item)
	}
	return results
}
