package tableparse

import (
	"hash/maphash"

	"github.com/go-json-experiment/json"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// firstOccurrence is the first line that has an order_id. Only a hash of the request is kept, to bound memory.
type firstOccurrence struct {
	line        int
	requestHash uint64
}

// duplicateDetector finds lines that repeat an order_id. The server cannot do this:
// it treats an existing order with a new gateway_ref as another capture and books it.
type duplicateDetector struct {
	seed        maphash.Seed
	occurrences map[ident.ID]firstOccurrence
}

func newDuplicateDetector() *duplicateDetector {
	return &duplicateDetector{seed: maphash.MakeSeed(), occurrences: map[ident.ID]firstOccurrence{}}
}

// checkRow sets row.IsDuplicate if an earlier line has the same request, and row.Problem if it has a different one.
// A rejected line also reserves its order_id, so that fixing it and importing again cannot book both lines.
func (d *duplicateDetector) checkRow(row *Row) error {
	id := row.Request.OrderID
	if id == "" {
		return nil
	}
	current := firstOccurrence{line: row.Line}
	isValid := row.Problem == nil
	if isValid {
		encoded, err := json.Marshal(row.Request)
		if err != nil {
			return err
		}
		current.requestHash = maphash.Bytes(d.seed, encoded)
	}
	switch first, found := d.occurrences[id]; {
	case !found:
		d.occurrences[id] = current
	case !isValid:
	case first.requestHash == current.requestHash:
		row.IsDuplicate = true
	default:
		row.Problem = problem.Conflict(problem.CodeIDConflict, "order_id %q is also on line %d with different values; keep one line for each order", id, first.line).WithField(string(orderID))
	}
	return nil
}
