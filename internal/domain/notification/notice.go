// Package notification defines the recipients and the text of each event's notifications. A notice is stored as a
// kind and arguments, and rendered in the tenant's locale when it is read.
package notification

import (
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// Party is the type of a recipient.
type Party string

// The recipient types. Staff are the tenant's employees.
const (
	Customer Party = "customer"
	Agent    Party = "agent"
	Partner  Party = "partner"
	Staff    Party = "staff"
)

// Values lists the parties.
func (Party) Values() []string { return validate.ToStrings(Customer, Agent, Partner, Staff) }

// The recipient IDs of staff.
const (
	Owner ident.ID = "owner"
	Ops   ident.ID = "ops"
)

// Args are the template arguments other than the subject and the amount.
type Args map[Arg]string

// Notice is one stored notification for one recipient.
type Notice struct {
	NotificationID uuid.UUID      `json:"notification_id"`
	EventID        uuid.UUID      `json:"event_id"`
	RecipientType  Party          `json:"recipient_type"`
	RecipientID    ident.ID       `json:"recipient_id"`
	Kind           Kind           `json:"kind"`
	Subject        ident.ID       `json:"subject" doc:"The id of the order, step, warranty or other record concerned."`
	AmountMinor    money.Minor    `json:"amount_minor,omitzero"`
	Currency       money.Currency `json:"currency,omitzero"`
	Args           Args           `json:"args,omitzero" doc:"The other values in the text."`
	CreatedAt      time.Time      `json:"created_at"`
}

// Key returns the notice's ID.
func (n *Notice) Key() ident.ID { return ident.ID(n.NotificationID.String()) }

func (k Kind) newNotice(subject string, args Args) Notice {
	return Notice{Kind: k, Subject: ident.ID(subject), Args: args}
}

func (n Notice) withAmount(amount int64, currency string) Notice {
	n.AmountMinor, n.Currency = money.Minor(amount), money.Currency(currency)
	return n
}

// addressTo returns the notice addressed to one recipient, or nil if id is empty.
func (n Notice) addressTo(party Party, id ident.ID) []Notice {
	if id == "" {
		return nil
	}
	n.RecipientType, n.RecipientID = party, id
	return []Notice{n}
}
