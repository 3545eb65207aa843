package api

import (
	"context"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

type balanceQuery struct {
	db.Snapshot
	OwnerID ident.ID `json:"owner_id,omitzero"`
}

func (a *API) registerLedgerRoutes() {
	const group routeGroup = "Ledger"

	registerRoute(a, group.get("/balances/{account}", "getBalance", "Read an account's balance, or one owner's"),
		func(ctx context.Context, c requestContext[balanceQuery]) (ledger.Balance, error) {
			account, err := parseAccount(c.getPathID())
			if err != nil {
				return ledger.Balance{}, err
			}
			return a.Store.GetBalance(ctx, c.tenantID(), c.Input.Snapshot, account, c.Input.OwnerID)
		})
	registerRoute(a, group.get("/journal", "listJournalEntries", "List entries in the order in which they took effect"),
		func(ctx context.Context, c requestContext[db.JournalFilter]) (db.Page[ledger.Entry], error) {
			return a.Store.ListJournalEntries(ctx, c.tenantID(), c.Input)
		})
	registerRoute(a, group.get("/journal/{journal_entry_id}", "getJournalEntry", "Read an entry"),
		func(ctx context.Context, c requestContext[noInput]) (*ledger.Entry, error) {
			id, err := uuid.Parse(string(c.getPathID()))
			if err != nil {
				return nil, problem.NotFound("journal entry", c.getPathID())
			}
			return a.Store.GetJournalEntry(ctx, c.tenantID(), id)
		})
}

func parseAccount(name ident.ID) (ledger.Account, error) {
	account := ledger.Account(name).Definition().Account
	if account == "" {
		return "", problem.NotFound("account", name).WithField("account")
	}
	return account, nil
}
