package audit_test

import (
	"encoding/hex"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/internal/domain/audit"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
)

// newFormat1Entry returns an entry in which every field that format 1 hashes has a distinct, non-zero value.
func newFormat1Entry() *ledger.Entry {
	return &ledger.Entry{
		JournalEntryID: uuid.UUID{4}, KeyID: uuid.UUID{5}, Kind: "refund", RecordID: "r1", OrderID: "o1", Memo: "Hoàn tiền", Currency: "VND",
		EffectiveAt: noon.Add(123_456 * time.Microsecond), EffectiveOn: "2027-01-02", RecordedAt: noon.Add(time.Hour), VATBPS: 800, TaxableMinor: -100,
		Lines: ledger.Lines{ledger.VATPayable.Debit(8), ledger.AgentPayable.Debit(100).WithOwner("a1"), ledger.CustomerWallet.Credit(108).WithOwner("c1")},
	}
}

// Format 1 computed the expected values. If one changes, reconciliation reports every stored seal as altered.
func TestHashesMatchFormat1(t *testing.T) {
	t.Parallel()
	tenantID := uuid.UUID{3}
	first := new(audit.Seal).NewNext()
	first.AddEntry(sale())
	first.AddEntry(newFormat1Entry())
	first.ComputeHash(tenantID, nil)
	second := first.NewNext()
	second.AddEntry(newFormat1Entry())
	second.ComputeHash(tenantID, first.Hash)

	for _, test := range []struct {
		name     string
		actual   []byte
		expected string
	}{
		{"DigestOfEmptyEntry", audit.HashEntry(&ledger.Entry{}), "7522cc5e48783583669b2bfaa1b1686ac8f8486c63af6e597ed9d74069785bf4"},
		{"DigestOfFullEntry", audit.HashEntry(newFormat1Entry()), "2c0db780ea64ccdb661a8dfba0c4be96f6ce297fa137dc5ce204578134097bb6"},
		{"FirstSeal", first.Hash, "d8fbe336544cf8733e46bc8c92a7d6dd0758ecb59a4b1f7130cd7be660f5eced"},
		{"ChainedSeal", second.Hash, "2dc2e1197136272698169fec59cbb053bbdc84ab1b5c8f6f211f92423562e602"},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, test.expected, hex.EncodeToString(test.actual))
		})
	}
}
