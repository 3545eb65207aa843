package modeltest

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

var walletViewAccounts = map[string]string{commission: "AgentCommission", referral: "ReferralCommission"}

// compareEntities compares what a request changes in its own transaction.
func (s *simulation) compareEntities() {
	s.compareJournal()
	s.compareEarnings()
}

// compareAll also compares the reports and the consumers' views, and audits the books.
func (s *simulation) compareAll() {
	s.client.AwaitConsumers()
	s.compareEntities()
	s.compareSteps()
	s.compareTrialBalances()
	s.compareWalletViews()
	s.client.RequireReconciled()
}

func (s *simulation) listItems(path string) (items []gjson.Result) {
	for query := "?limit=1000"; ; {
		page := s.client.Get(path + query).Is(200)
		items = append(items, page.Get("items").Array()...)
		cursor := page.Get("next_cursor").String()
		if cursor == "" {
			return items
		}
		query = "?limit=1000&cursor=" + url.QueryEscape(cursor)
	}
}

// readJournal sums the entries that isIncluded accepts.
func readJournal(entries []gjson.Result, isIncluded func(entry gjson.Result) bool) ledger {
	journal := ledger{}
	for _, entry := range filter(entries, isIncluded) {
		currency, day := entry.Get("currency").String(), entry.Get("effective_on").String()
		for _, line := range entry.Get("lines").Array() {
			journal.addDebit(balanceKey{currency, line.Get("account").String(), line.Get("owner_id").String()}, day, getNetDebit(line))
		}
	}
	return journal
}

func getNetDebit(line gjson.Result) int64 {
	return line.Get("debit_minor").Int() - line.Get("credit_minor").Int()
}

// compareJournal requires no negative day-end balance, and the model's movement of every balance on every day.
func (s *simulation) compareJournal() {
	journal := readJournal(s.listItems("/journal"), func(gjson.Result) bool { return true })
	for key := range journal {
		if slices.Contains(nonNegativeAccounts, key.account) {
			require.GreaterOrEqual(s.t, journal.getLowestBalance(key, time.Time{}), int64(0), "lowest day-end balance of %v, whose net debits are %v", key, journal[key])
			s.caseCounts[formatCase("day-end balance", key.account)] = 1
		}
	}
	maps.DeleteFunc(journal, func(key balanceKey, _ map[string]int64) bool { return key.currency == warrantyCurrency })
	require.Equal(s.t, s.ledger, journal, "net debits by day")
}

func (s *simulation) compareTrialBalances() {
	expected, actual := map[balanceKey]int64{}, map[balanceKey]int64{}
	for key, movements := range s.ledger {
		for _, amount := range movements {
			expected[balanceKey{key.currency, key.account, ""}] += amount
		}
	}
	for _, currency := range currencies {
		for _, account := range s.client.Get("/reports/trial-balance?currency=" + currency).Has(J{"balanced": true}).Get("accounts").Array() {
			actual[balanceKey{currency, account.Get("account").String(), ""}] = getNetDebit(account)
		}
	}
	require.Equal(s.t, deleteZeros(expected), deleteZeros(actual), "trial balances")
}

func (s *simulation) compareEarnings() {
	type state struct {
		Status, OrderID, PayoutID string
		Owed, Recovered, Paid     int64
		IsFrozen, IsHeld          bool
	}
	expected, actual := map[string]state{}, map[string]state{}
	for _, e := range s.earnings {
		expected[e.key] = state{
			Status: e.status, OrderID: cmp.Or(e.order, &order{}).id, PayoutID: cmp.Or(e.payout, &payout{}).id,
			Owed: e.owed, Recovered: e.recovered, Paid: e.paid, IsFrozen: e.isFrozen(), IsHeld: e.owed > 0 && s.isHeld(e),
		}
	}
	for _, e := range s.listItems("/earnings") {
		actual[getEarningKey(e)] = state{
			Status: e.Get("status").String(), OrderID: e.Get("order_id").String(), PayoutID: e.Get("payout_order_id").String(),
			Owed: e.Get("owed_minor").Int(), Recovered: e.Get("recovered_minor").Int(), Paid: e.Get("paid_minor").Int(),
			IsFrozen: e.Get("frozen").Bool(), IsHeld: e.Get("holds.#").Int() > 0,
		}
	}
	require.Equal(s.t, expected, actual, "earnings")
}

func getEarningKey(e gjson.Result) string {
	if source := e.Get("source").String(); source == "order" || source == "step" {
		return cmp.Or(e.Get("order_step_id").String(), e.Get("order_id").String()) + "/" + e.Get("recipient_id").String()
	}
	return e.Get("earning_id").String()
}

func (s *simulation) compareSteps() {
	expected, actual := map[string]string{}, map[string]string{}
	for _, o := range s.orders {
		for _, st := range o.steps {
			expected[st.id] = st.status
		}
	}
	for _, st := range s.listItems("/steps") {
		actual[st.Get("order_step_id").String()] = st.Get("status").String()
	}
	require.Equal(s.t, expected, actual, "step statuses")
}

func (s *simulation) compareWalletViews() {
	expected, actual, views := map[balanceKey]int64{}, map[balanceKey]int64{}, map[balanceKey]bool{}
	for _, e := range s.earnings {
		views[balanceKey{currency: e.currency, owner: e.recipient}] = true
		if e.status == "money_received" {
			expected[balanceKey{e.currency, walletViewAccounts[e.kind], e.recipient}] += e.owed
		}
	}
	for view := range views {
		for _, account := range s.client.Get("/recipients/" + view.owner + "/wallet?currency=" + view.currency).Is(200).Get("accounts").Array() {
			actual[balanceKey{view.currency, account.Get("account").String(), view.owner}] = account.Get("balance_minor").Int()
		}
	}
	require.Equal(s.t, expected, deleteZeros(actual), "wallet views")
}

func deleteZeros(balances map[balanceKey]int64) map[balanceKey]int64 {
	maps.DeleteFunc(balances, func(_ balanceKey, balance int64) bool { return balance == 0 })
	return balances
}
