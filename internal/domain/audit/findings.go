// Package audit implements the journal's hash chain, and the findings and alerts of a reconciliation.
package audit

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
)

// MaxMismatches is the maximum number of mismatches that one reconciliation lists.
const MaxMismatches = 1000

// EntityType is the type of the entity that a mismatch refers to.
type EntityType string

// Mismatch identifies an entity that failed a check. Any key with the read scope sees it, so it contains no amounts.
type Mismatch struct {
	Record          EntityType  `json:"record" example:"settlement"`
	Subject         ident.ID    `json:"subject" doc:"The record's id."`
	Detail          string      `json:"detail"`
	JournalEntryIDs []uuid.UUID `json:"journal_entry_ids,omitzero" doc:"The entries that belong to the record."`
	OrderID         ident.ID    `json:"order_id,omitzero" doc:"Whoever has an earning on this order is held."`
	RecipientIDs    []ident.ID  `json:"recipient_ids,omitzero" doc:"Those held because the difference is in what they are owed."`
}

func (m Mismatch) String() string { return fmt.Sprintf("%s %s %s", m.Record, m.Subject, m.Detail) }

// getDedupKey returns a key that identifies the mismatched entity across reconciliations.
func (m Mismatch) getDedupKey() string { return string(m.Record) + " " + string(m.Subject) }

// NewEntryMismatch returns a mismatch for a journal entry. entry is nil if it was deleted.
func NewEntryMismatch(id uuid.UUID, entry *ledger.Entry, detail string) Mismatch {
	m := Mismatch{Record: "journal_entry", Subject: ident.ID(id.String()), Detail: detail}
	if entry == nil {
		return m
	}
	m.OrderID = entry.OrderID
	for _, line := range entry.Lines {
		if line.Account == ledger.AgentPayable || line.Account == ledger.ReferralPayable {
			m.RecipientIDs = append(m.RecipientIDs, line.OwnerID)
		}
	}
	return m
}

// Findings is the result of checking one database snapshot.
type Findings struct {
	AsOf            time.Time  `json:"as_of,omitzero" doc:"When the snapshot was taken."`
	SealedEntries   int64      `json:"sealed_entries" doc:"How many entries the hash chain covers."`
	Chain           Head       `json:"chain,omitzero"`
	MismatchCount   int64      `json:"mismatch_count" doc:"Above 1,000, every earning of the tenant is held."`
	Mismatches      []Mismatch `json:"mismatches" doc:"The first 1,000."`
	Format1Count    int64      `json:"format1_count" doc:"How many date errors format 1 posted. They can't be removed from the journal, so they hold no earnings and leave the status clean."`
	Format1Findings []Mismatch `json:"format1_findings,omitzero" doc:"The first 1,000."`
}

// AddMismatch counts a mismatch, and lists it unless MaxMismatches are already listed.
func (f *Findings) AddMismatch(m Mismatch) {
	if f.MismatchCount++; len(f.Mismatches) < MaxMismatches {
		f.Mismatches = append(f.Mismatches, m)
	}
}

// AddFormat1 counts a date error that format 1 posted, and lists it unless MaxMismatches are already listed.
func (f *Findings) AddFormat1(m Mismatch) {
	if f.Format1Count++; len(f.Format1Findings) < MaxMismatches {
		m.RecipientIDs = nil
		f.Format1Findings = append(f.Format1Findings, m)
	}
}

// IsTruncated reports whether MismatchCount exceeds MaxMismatches.
func (f *Findings) IsTruncated() bool { return f.MismatchCount > MaxMismatches }
