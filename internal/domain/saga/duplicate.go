package saga

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

const (
	// IdempotencyKeyHeader is the HTTP header that makes a retried command replay its first result.
	IdempotencyKeyHeader = "Idempotency-Key"

	occurredAtField = "occurred_at"
)

// Repeatable is a command whose earlier application can be read back from its entity.
type Repeatable[Entity any] interface {
	// FindApplied returns the command as it was applied to the entity, or nil if it has not been.
	FindApplied(entity *Entity) Command
}

// Strict is a command whose second real occurrence can look like its first, such as two equal remittances on one
// day. It is a duplicate only if its occurred_at is the same instant, and never under a new Idempotency-Key.
type Strict interface {
	// GetConflictAdvice tells the sender how to record a second occurrence.
	GetConflictAdvice() string
}

// CheckDuplicate reports whether a command with no stored result has already been applied to an entity. It returns a
// conflict if it was applied with other field values.
func CheckDuplicate[Entity any](uow *books.UnitOfWork, command Command, entity *Entity) (isDuplicate bool, err error) {
	repeatable, ok := command.(Repeatable[Entity])
	if !ok {
		return false, nil
	}
	applied := repeatable.FindApplied(entity)
	if applied == nil {
		return false, nil
	}
	return true, CompareCommands(uow, command, applied, problem.CodeWrongState)
}

// CompareCommands returns a conflict that names the first field of sent whose value differs in applied. Clients
// regenerate the timestamp when they retry, so occurred_at is compared by date. Messages contain no field values,
// because a payout's amounts and reasons must stay out of workflow histories.
func CompareCommands(uow *books.UnitOfWork, sent, applied Command, code problem.Code) error {
	sentFields, appliedFields := encodeFields(uow.Tenant, sent), encodeFields(uow.Tenant, applied)
	strict, isStrict := sent.(Strict)
	advice := "read the entity for the applied values"
	if isStrict {
		advice = strict.GetConflictAdvice()
	}
	conflict := func(field string) error {
		return problem.Conflict(code, "%s differs from that of the %s that is already applied: %s", field, sent.CommandName(), advice).WithField(field)
	}
	for _, field := range slices.Sorted(maps.Keys(sentFields)) {
		value, isStored := appliedFields[field]
		if field == occurredAtField && !isStored { // format 1 didn't store every command's time
			continue
		}
		if !bytes.Equal(sentFields[field], value) {
			return conflict(field)
		}
	}
	if isStrict && uow.Origin.IdempotencyID != uuid.Nil {
		return conflict(IdempotencyKeyHeader)
	}
	return nil
}

// HashCommand returns a digest that is equal for two requests only if one may replay the other's result.
func HashCommand(owner *tenant.Tenant, target ident.ID, command Command) []byte {
	fields, _ := json.Marshal(encodeFields(owner, command)) // the values are valid JSON, and the keys come out sorted
	sum := sha256.Sum256(fmt.Appendf(nil, "%s/%s/%s/%s", command.Saga(), target, command.CommandName(), fields))
	return sum[:16]
}

// DeriveIdempotencyID returns the ID under which the result of a tenant's Idempotency-Key is stored.
func DeriveIdempotencyID(tenantID uuid.UUID, key string) uuid.UUID {
	return uuid.NewSHA1(tenantID, []byte(IdempotencyKeyHeader+":"+key))
}

// encodeFields returns the fields that a command sends, with occurred_at reduced to its day unless the command is Strict.
func encodeFields(owner *tenant.Tenant, command Command) map[string]json.RawMessage {
	var fields map[string]json.RawMessage
	encoded, _ := json.Marshal(command) // a command is a struct that was decoded from JSON
	_ = json.Unmarshal(encoded, &fields)
	var occurredAt time.Time
	if _, isStrict := command.(Strict); !isStrict && json.Unmarshal(fields[occurredAtField], &occurredAt) == nil {
		fields[occurredAtField] = strconv.AppendQuote(nil, string(owner.ToDate(occurredAt)))
	}
	return fields
}
