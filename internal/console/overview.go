package console

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/delivery"
	"github.com/reckon-ledger/reckon/internal/domain/ledger"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/payout"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/report"
	"github.com/reckon-ledger/reckon/internal/domain/warranty"
)

const (
	overviewSagaLimit  = 8
	overviewAlertLimit = 4
	maxWaits           = 200
)

// spans are the numbers of days over which the overview adds money up.
var spans = []int{1, 7, 30}

type overviewView struct {
	currencies
	Days      int
	Spans     []int
	From      calendar.Date
	Balances  accounts
	Income    report.Income
	Queues    []queue
	Waits     []db.OpenSagaView
	Consumers []delivery.Backlog
	Alerts    []books.AlertState
}

// accounts lets a template name an account.
type accounts map[string]ledger.Balance

// queue is how much is waiting for a person. More says that the count stopped at a page.
type queue struct {
	Label, Path  string
	Count        int64
	More, Urgent bool
}

// currencies are those in the books, and the one that the page is in. It is empty if the books are.
type currencies struct {
	Currency   money.Currency
	Currencies []money.Currency
}

func (v *visit) chooseCurrency() (chosen currencies, err error) {
	if chosen.Currencies, err = v.store.ListCurrencies(v.ctx, v.key.TenantID); err != nil {
		return chosen, err
	}
	if chosen.Currency = money.Currency(strings.ToUpper(v.r.FormValue("currency"))); chosen.Currency == "" {
		chosen.Currency = cmp.Or(chosen.Currencies...)
	} else if err := chosen.Currency.Validate(); err != nil {
		return chosen, problem.Invalid("currency", "%s", err)
	} else if !slices.Contains(chosen.Currencies, chosen.Currency) {
		chosen.Currencies = append(chosen.Currencies, chosen.Currency)
	}
	return chosen, nil
}

func overview(v *visit) (err error) {
	if err := v.caller.Check(menu[0].Operation); err != nil {
		if open := v.sections(); len(open) > 0 {
			return v.redirect(Path + open[0].Path)
		}
		return err
	}
	view := &overviewView{Spans: spans, Days: spans[len(spans)-1]}
	if days, _ := strconv.Atoi(v.r.FormValue("days")); slices.Contains(spans, days) {
		view.Days = days
	}
	if view.currencies, err = v.chooseCurrency(); err != nil {
		return err
	}
	if err := view.readMoney(v); err != nil {
		return err
	}
	if err := view.readQueues(v); err != nil {
		return err
	}
	if view.Waits, err = v.urgentWaits("", overviewSagaLimit); err != nil {
		return err
	}
	latest, err := v.store.ListLatestAlerts(v.ctx, v.key.TenantID, books.AlertOpen, db.Paging{Limit: new(overviewAlertLimit)})
	if view.Alerts = latest.Items; err != nil {
		return err
	}
	return v.show("overview", "Overview", view)
}

func (o *overviewView) readMoney(v *visit) error {
	if o.Currency == "" {
		return nil
	}
	o.From = v.tenant.ToDate(v.store.Now()).AddDays(1 - o.Days)
	trial, err := get[ledger.TrialBalance](v, "/reports/trial-balance", url.Values{"currency": {string(o.Currency)}, "from": {string(o.From)}})
	if err != nil {
		return err
	}
	o.Balances, o.Income = accountsOf(trial), report.NewIncome(*trial)
	return nil
}

func accountsOf(trial *ledger.TrialBalance) accounts {
	named := accounts{}
	for _, account := range ledger.ListAccounts() {
		named[string(account)] = ledger.Balance{}
	}
	for _, balance := range trial.Accounts {
		named[string(balance.Account)] = balance
	}
	return named
}

func (o *overviewView) readQueues(v *visit) error {
	consumers, err := get[db.Page[delivery.Backlog]](v, "/consumers", longestPage)
	if err != nil {
		return err
	}
	o.Consumers = consumers.Items
	slices.SortStableFunc(o.Consumers, func(a, b delivery.Backlog) int {
		return cmp.Or(cmp.Compare(b.Dead, a.Dead), cmp.Compare(b.OldestAgeSeconds, a.OldestAgeSeconds))
	})
	if v.may("listPayoutOrders") {
		err = errors.Join(o.count(v, "Payouts to approve", payouts, string(payout.Draft)), o.count(v, "Payouts to pay", payouts, string(payout.PendingPayment)))
	}
	if err = errors.Join(err, o.count(v, "Repairs to approve", claims, string(warranty.ClaimPendingApproval))); err != nil {
		return err
	}
	cash, err := v.store.ListOverdueCash(v.ctx, v.key.TenantID, db.Paging{})
	dead := queue{Label: "Dead letters", Path: "/dead-letters", Urgent: true}
	for _, consumer := range o.Consumers {
		dead.Count += consumer.Dead
	}
	o.Queues = append(o.Queues, queue{Label: "Overdue cash", Path: "/cash", Count: int64(len(cash.Items)), More: cash.NextCursor != nil, Urgent: true}, dead)
	return err
}

func (o *overviewView) count(v *visit, label string, of kind, status string) error {
	page, err := get[db.Page[struct{}]](v, of.route, url.Values{"status": {status}})
	if err == nil {
		path := strings.TrimSuffix(of.page, "/") + "?status=" + status
		o.Queues = append(o.Queues, queue{Label: label, Path: path, Count: int64(len(page.Items)), More: page.NextCursor != nil})
	}
	return err
}

func (v *visit) paging() db.Paging {
	return db.Paging{Cursor: v.r.FormValue("cursor"), Limit: new(pageSize)}
}
