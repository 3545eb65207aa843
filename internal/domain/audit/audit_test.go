package audit_test

import (
	"encoding/hex"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/internal/domain/audit"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
)

var noon = time.Date(2027, time.January, 2, 12, 0, 0, 0, time.UTC)

func sale() *ledger.Entry {
	return &ledger.Entry{
		JournalEntryID: uuid.UUID{1}, KeyID: uuid.UUID{2}, Kind: "settlement", RecordID: "o1", OrderID: "o1", Currency: "VND",
		EffectiveAt: noon, EffectiveOn: "2027-01-02", RecordedAt: noon, VATBPS: 800, TaxableMinor: 100,
		Lines: ledger.Lines{ledger.CashGateway.Debit(108), ledger.VATPayable.Credit(8), ledger.AgentPayable.Credit(100).WithOwner("a1")},
	}
}

// Chains outlive versions of Reckon, so a change to this figure would break every one of them.
func TestTheEncodingOfASealNeverChanges(t *testing.T) {
	t.Parallel()
	seal := new(audit.Seal).NewNext()
	seal.AddEntry(sale())
	seal.ComputeHash(uuid.UUID{3}, nil)
	assert.Equal(t, "646f6ae75cd94ca10be8e23ce541af8c16637c2686dd224b434b2057f7a63c76", hex.EncodeToString(seal.Hash))
}

func TestDigestCoversEveryField(t *testing.T) {
	t.Parallel()
	for name, alter := range map[string]func(*ledger.Entry){
		"id":         func(e *ledger.Entry) { e.JournalEntryID[15]++ },
		"key":        func(e *ledger.Entry) { e.KeyID = uuid.Nil },
		"kind":       func(e *ledger.Entry) { e.Kind = "refund" },
		"boundary":   func(e *ledger.Entry) { e.RecordID, e.OrderID = "o1o", "1" },
		"memo":       func(e *ledger.Entry) { e.Memo = "x" },
		"currency":   func(e *ledger.Entry) { e.Currency = "RUB" },
		"effective":  func(e *ledger.Entry) { e.EffectiveAt = noon.Add(time.Microsecond) },
		"day":        func(e *ledger.Entry) { e.EffectiveOn = "2027-01-01" },
		"recorded":   func(e *ledger.Entry) { e.RecordedAt = noon.Add(time.Microsecond) },
		"rate":       func(e *ledger.Entry) { e.VATBPS++ },
		"taxable":    func(e *ledger.Entry) { e.TaxableMinor++ },
		"account":    func(e *ledger.Entry) { e.Lines[0].Account = ledger.CashBank },
		"owner":      func(e *ledger.Entry) { e.Lines[2].OwnerID = "a2" },
		"side":       func(e *ledger.Entry) { e.Lines[1] = ledger.VATPayable.Debit(8) },
		"line order": func(e *ledger.Entry) { e.Lines[0], e.Lines[1] = e.Lines[1], e.Lines[0] },
	} {
		altered := sale()
		alter(altered)
		assert.NotEqual(t, audit.HashEntry(sale()), audit.HashEntry(altered), name)
	}
}

func TestFindingsOfAnOlderSnapshotChangeNothing(t *testing.T) {
	t.Parallel()
	c, older := &books.UnitOfWork{NewID: uuid.New}, audit.Findings{AsOf: noon}
	older.AddMismatch(audit.Mismatch{Record: "settlement", Subject: "o1"})
	var r audit.Reconciliation

	assert.False(t, r.Complete(c, older, audit.Findings{AsOf: noon.Add(time.Second)}))

	assert.Equal(t, audit.Mismatched, r.Status)
	assert.Empty(t, c.Created)
}
