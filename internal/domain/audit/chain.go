package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"hash"
	"strconv"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
)

// HashEntry returns the SHA-256 of an entry's fields and lines. Seals store it permanently, so the encoding must never change.
func HashEntry(e *ledger.Entry) []byte {
	encoded := append(append(make([]byte, 0, 512), e.JournalEntryID[:]...), e.KeyID[:]...)
	number := func(n int64) { encoded = binary.AppendVarint(encoded, n) }
	text := func(s string) {
		number(int64(len(s)))
		encoded = append(encoded, s...)
	}
	for _, s := range []string{string(e.Kind), string(e.RecordID), string(e.OrderID), string(e.Memo), string(e.Currency), string(e.EffectiveOn)} {
		text(s)
	}
	for _, n := range []int64{e.EffectiveAt.UnixMicro(), e.RecordedAt.UnixMicro(), int64(e.VATBPS), int64(e.TaxableMinor)} {
		number(n)
	}
	for _, line := range e.Lines {
		text(string(line.Account))
		text(string(line.OwnerID))
		number(int64(line.DebitMinor - line.CreditMinor))
	}
	sum := sha256.Sum256(encoded)
	return sum[:]
}

// Seal is one block of a tenant's hash chain. Hash covers its entries, sorted by ID, and the previous seal's hash.
type Seal struct {
	Number   int64
	Hash     []byte
	EntryIDs []uuid.UUID
	Digests  [][]byte
}

// NewNext returns an empty seal with the next number. The zero Seal precedes the first.
func (s *Seal) NewNext() *Seal { return &Seal{Number: s.Number + 1} }

// AddEntry appends the entry's ID and digest to the seal.
func (s *Seal) AddEntry(e *ledger.Entry) {
	s.EntryIDs, s.Digests = append(s.EntryIDs, e.JournalEntryID), append(s.Digests, HashEntry(e))
}

// ComputeHash sets Hash from the tenant ID, the seal's number, the previous seal's hash and the entries.
func (s *Seal) ComputeHash(tenantID uuid.UUID, previous []byte) {
	sum := newSealHash(tenantID, s.Number, previous)
	for i, id := range s.EntryIDs {
		sum.Write(id[:])
		sum.Write(s.Digests[i])
	}
	s.Hash = sum.Sum(nil)
}

func newSealHash(tenantID uuid.UUID, number int64, previous []byte) hash.Hash {
	sum := sha256.New()
	sum.Write(append(binary.BigEndian.AppendUint64(tenantID[:], uint64(number)), previous...))
	return sum
}

// Head is the last seal of a chain. A saved copy lets a later check detect that earlier seals were rewritten.
type Head struct {
	Seal int64  `json:"seal" doc:"The last seal's number, or 0 if there is none."`
	Hash string `json:"hash" doc:"Its SHA-256, in hexadecimal."`
}

// SealedEntry is one entry of a seal. Entry is its current journal row, or nil if the row was deleted.
type SealedEntry struct {
	Seal    int64
	Hash    []byte
	EntryID uuid.UUID
	Digest  []byte
	Entry   *ledger.Entry
}

// ChainVerifier verifies a hash chain one entry at a time, in constant memory.
type ChainVerifier struct {
	TenantID uuid.UUID
	// ExpectedHead is an earlier head that the chain must contain.
	ExpectedHead Head
	Findings     *Findings

	previous SealedEntry
	hasher   hash.Hash
}

// VerifyEntry verifies one sealed entry. Calls must be in chain order.
func (v *ChainVerifier) VerifyEntry(sealed SealedEntry) {
	if v.hasher == nil || sealed.Seal != v.previous.Seal {
		v.verifySealHash()
		if sealed.Seal != v.previous.Seal+1 {
			v.addSealMismatch(v.previous.Seal+1, "is missing from the chain")
		}
		v.hasher = newSealHash(v.TenantID, sealed.Seal, v.previous.Hash)
	} else if bytes.Compare(sealed.EntryID[:], v.previous.EntryID[:]) <= 0 {
		v.addEntryMismatch(v.previous, fmt.Sprintf("is out of order in seal %d", sealed.Seal))
		v.addEntryMismatch(sealed, fmt.Sprintf("is out of order in seal %d", sealed.Seal))
	}
	switch {
	case sealed.Entry == nil:
		v.addEntryMismatch(sealed, fmt.Sprintf("is in seal %d but was removed from the journal", sealed.Seal))
	case !bytes.Equal(HashEntry(sealed.Entry), sealed.Digest):
		v.addEntryMismatch(sealed, fmt.Sprintf("was altered after seal %d", sealed.Seal))
	}
	v.hasher.Write(sealed.EntryID[:])
	v.hasher.Write(sealed.Digest)
	v.previous = sealed
	v.Findings.SealedEntries++
}

// Finish verifies the last seal and stores the chain's head in Findings.
func (v *ChainVerifier) Finish() {
	v.verifySealHash()
	if v.Findings.Chain = v.getHead(); v.previous.Seal < v.ExpectedHead.Seal {
		v.addSealMismatch(v.ExpectedHead.Seal, "was in the chain at an earlier reconciliation, and is gone")
	}
}

func (v *ChainVerifier) getHead() Head {
	return Head{Seal: v.previous.Seal, Hash: hex.EncodeToString(v.previous.Hash)}
}

func (v *ChainVerifier) verifySealHash() {
	switch {
	case v.hasher == nil:
	case !bytes.Equal(v.hasher.Sum(nil), v.previous.Hash):
		v.addSealMismatch(v.previous.Seal, fmt.Sprintf("doesn't match its hash; its last entry is %s", v.previous.EntryID))
	case v.previous.Seal == v.ExpectedHead.Seal && v.getHead() != v.ExpectedHead:
		v.addSealMismatch(v.previous.Seal, "had another hash at an earlier reconciliation: the chain was rewritten")
	}
}

func (v *ChainVerifier) addSealMismatch(number int64, detail string) {
	v.Findings.AddMismatch(Mismatch{Record: "seal", Subject: ident.ID(strconv.FormatInt(number, 10)), Detail: detail})
}

func (v *ChainVerifier) addEntryMismatch(sealed SealedEntry, detail string) {
	v.Findings.AddMismatch(NewEntryMismatch(sealed.EntryID, sealed.Entry, detail))
}
