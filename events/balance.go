package events

import (
	"time"

	"github.com/google/uuid"
)

// BalanceChange is what one journal entry did to one owner's balance.
type BalanceChange struct {
	// The ledger account, such as customer_wallet.
	Account string `json:"account"`
	OwnerID string `json:"owner_id"`
	// Negative if the balance fell.
	DeltaMinor int64 `json:"delta_minor"`
	// The balance after the entry.
	BalanceMinor int64  `json:"balance_minor"`
	Currency     string `json:"currency"`
	// The kind of the journal entry, such as adjustment.
	EntryKind string `json:"entry_kind"`
	// The id of the refund, adjustment or other record that the entry belongs to.
	RecordID       string    `json:"record_id"`
	EffectiveAt    time.Time `json:"effective_at"`
	JournalEntryID uuid.UUID `json:"journal_entry_id"`
}

// AgentDebtChanged says that an agent's debt rose or fell, for any reason.
type AgentDebtChanged BalanceChange

func (AgentDebtChanged) EventName() Name       { return NameAgentDebtChanged }
func (e AgentDebtChanged) OrderingKey() string { return e.OwnerID }
func (e AgentDebtChanged) AggregateID() string { return e.OwnerID }

// CustomerBalanceChanged says that a wallet or a loyalty balance changed other than by a top-up, a
// payment or a refund, which have events of their own.
type CustomerBalanceChanged BalanceChange

func (CustomerBalanceChanged) EventName() Name       { return NameCustomerBalanceChanged }
func (e CustomerBalanceChanged) OrderingKey() string { return e.OwnerID }
func (e CustomerBalanceChanged) AggregateID() string { return e.OwnerID }
