// Package modeltest sends seeded random requests to the API, and compares Reckon with a model of the accounting
// rules. The model is as simple as possible, and shares no code with the domain.
package modeltest

import (
	"slices"
	"time"
)

// The policy of the tenant under test. No duration is a multiple of clockStep, so real time never decides a deadline.
const (
	vatBPS        = 800
	commissionBPS = 1500
	loyaltyBPS    = 100
	payoutDelay   = 24 * time.Hour
	remitWindow   = 30 * time.Hour
	inviteWindow  = 20 * time.Hour
	refundWindow  = 48 * time.Hour
)

const (
	commission = "agency_commission"
	referral   = "referral_reward"
)

var (
	currencies      = []string{"VND", "RUB"}
	agents          = []string{"a1", "a2", "a3"}
	customers       = []string{"c1", "c2"}
	payableAccounts = map[string]string{commission: "agent_payable", referral: "referral_payable"}
	expenseAccounts = map[string]string{commission: "agent_commission_expense", referral: "marketing_expense"}
)

type model struct {
	// now advances with every request, so it orders instants as the server's clock does.
	now        time.Time
	ledger     ledger
	orders     []*order
	refunds    []*refund
	complaints []*complaint
	earnings   []*earning // in order of creation
	payouts    []*payout
}

type order struct {
	id, agent, customer, currency, status, method, gatewayRef string
	price, vat, commission, refunded                          int64
	// soldAt is the time of the capture, the wallet payment or the cash collection.
	occurredAt, soldAt, settledAt time.Time
	// acceptsLateFee is set for an order that was created with its capture and without a fee.
	acceptsLateFee bool
	// steps is nil for a solo order.
	steps []*step
	// isRefundedByStep is set once the steps are no longer all refunded at the order's rate.
	isRefundedByStep  bool
	secondCaptures    []*capture
	isRewardConfirmed bool
}

type complaint struct {
	id, agent string
	order     *order
	isOpen    bool
}

type earning struct {
	// key is the earning's id or, where Reckon generated that, its step or order and its recipient.
	key, kind, recipient, currency, status string
	order                                  *order
	step                                   *step
	// original is the earning that was first paid, if this one comes from a returned transfer.
	original                      *earning
	amount, owed, recovered, paid int64
	// refunded is how much of amount refunds have covered, whoever bore them.
	refunded               int64
	occurredAt, payableAt  time.Time
	payout                 *payout
	isFromAPI, wasRejected bool
}

func (e *earning) getPayableKey() balanceKey {
	return balanceKey{e.currency, payableAccounts[e.kind], e.recipient}
}

func (e *earning) getDebtKey() balanceKey { return balanceKey{e.currency, "agent_debt", e.recipient} }

func (e *earning) isFrozen() bool { return e.payout != nil && e.payout.status == "pending_payment" }

func (o *order) getKey(account string) balanceKey { return balanceKey{o.currency, account, ""} }

func (o *order) getVAT() int64 { return divideHalfUp(o.price*vatBPS, 10_000+vatBPS) }

func (m *model) listEarnings(o *order) []*earning {
	return filter(m.earnings, func(e *earning) bool { return e.order == o })
}

// accrue adds an earning of e.amount at e.occurredAt, against a debit of source.
func (m *model) accrue(e *earning, source balanceKey) {
	e.status, e.owed = "accrued", e.amount
	m.earnings = append(m.earnings, e)
	m.ledger.post(e.occurredAt, source, e.getPayableKey(), e.amount)
}

func (m *model) markReceived(e *earning) {
	e.status, e.payableAt = "money_received", m.now.Add(payoutDelay)
}

// reduceEarning lowers e.owed by amount, against a credit of target.
func (m *model) reduceEarning(at time.Time, e *earning, target balanceKey, amount int64) {
	m.ledger.post(at, e.getPayableKey(), target, amount)
	if e.owed -= amount; amount > 0 && e.owed == 0 {
		e.status, e.payout = "cancelled", nil
		if e.recovered > 0 {
			e.status = "paid"
		}
	}
}

// recoverDebt sets commission earnings, in the given order, against their agents' debts.
func (m *model) recoverDebt(earnings []*earning) {
	for _, e := range filter(earnings, func(e *earning) bool { return e.kind == commission }) {
		amount := min(e.owed, m.getBalance(e.getDebtKey()))
		e.recovered += amount
		m.reduceEarning(m.now, e, e.getDebtKey(), amount)
	}
}

func (m *model) getBalance(key balanceKey) int64 {
	return m.ledger.getDayEndBalance(key, formatDay(m.now))
}

// postSale splits the price. It returns a solo agent's part, which the caller posts.
func (m *model) postSale(at time.Time, o *order, source balanceKey) (agentPart int64) {
	o.soldAt, o.vat = at, o.getVAT()
	o.commission = o.price - o.vat
	if o.steps == nil {
		o.commission = divideHalfUp(o.commission*commissionBPS, 10_000)
	}
	crewPart := sumCommissions(filter(o.steps, func(s *step) bool { return s.status != "cancelled" }))
	m.ledger.post(at, source, o.getKey("vat_payable"), o.vat)
	m.ledger.post(at, source, o.getKey("revenue_commission"), o.commission-crewPart)
	m.ledger.post(at, source, o.getKey("step_clearing"), crewPart)
	return o.price - o.vat - o.commission
}

// settle gives a sold order's agents their earnings. A solo agent's part is debited to source.
func (m *model) settle(at time.Time, o *order, source balanceKey) {
	o.status, o.settledAt = "settled", at
	if o.steps == nil {
		m.accrue(&earning{
			key: o.id + "/" + o.agent, kind: commission, recipient: o.agent, currency: o.currency,
			order: o, amount: o.price - o.vat - o.commission, occurredAt: at,
		}, source)
	}
	for _, e := range m.listEarnings(o) {
		m.markReceived(e)
	}
}

func (m *model) isHeld(e *earning) bool {
	return slices.ContainsFunc(m.complaints, func(c *complaint) bool { return c.isOpen && c.order == e.order && c.agent == e.recipient }) ||
		len(m.listPendingRefunds(e.order)) > 0 ||
		slices.ContainsFunc(m.orders, func(o *order) bool {
			return o.status == "cod_collected" && o.agent == e.recipient && m.now.After(o.soldAt.Add(remitWindow))
		})
}

func divideHalfUp(dividend, divisor int64) int64 { return (2*dividend + divisor) / (2 * divisor) }

func filter[T any](values []T, predicate func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(values), func(value T) bool { return !predicate(value) })
}
