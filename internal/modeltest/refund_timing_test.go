package modeltest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

const timingCurrency = "VND"

// timingGroup has the same orders and refunds as every other group, but agents of its own.
type timingGroup struct {
	name                      string
	solo, fullyRefunded, crew *order
}

// timingTerms are the random values that all groups share.
type timingTerms struct {
	price, helperSplitBPS int64
	steps                 []stepTerms
	refunds               []timingRefund
}

type timingRefund struct {
	scope, fault, borneBy string
	amount                int64
	stepIndex             int
}

// chooseTimingTerms gives each scope a refund for every fault. Together they leave some of each step.
func (s *simulation) chooseTimingTerms() timingTerms {
	weight := 3_000 + s.random.Int64N(4_000)
	terms := timingTerms{
		price: maxAmount + s.random.Int64N(maxAmount), helperSplitBPS: 1_000 + s.random.Int64N(8_000),
		steps: []stepTerms{{weight, 1_000 + s.random.Int64N(8_000)}, {10_000 - weight, 1_000 + s.random.Int64N(8_000)}},
	}
	for _, scope := range refundScopes {
		offset := s.random.IntN(len(bearers))
		for index, fault := range faults {
			borneBy := bearers[(index+offset)%len(bearers)]
			if fault == "duplicate" && borneBy == defaultBearer {
				borneBy = "agent"
			}
			terms.refunds = append(terms.refunds, timingRefund{scope, fault, borneBy, s.chooseAmount(terms.price / 50), s.random.IntN(len(terms.steps))})
		}
	}
	terms.refunds = append(terms.refunds, timingRefund{scope: "full", fault: chooseOne(s, agentFaults), borneBy: defaultBearer, amount: terms.price})
	s.random.Shuffle(len(terms.refunds), func(i, j int) { terms.refunds[i], terms.refunds[j] = terms.refunds[j], terms.refunds[i] })
	return terms
}

func (s *simulation) createTimingGroup(name string, terms timingTerms) timingGroup {
	addOrder := func(role string) *order { return s.addOrder(name+"."+role, timingCurrency, terms.price) }
	group := timingGroup{name, addOrder("solo"), addOrder("fully-refunded"), addOrder("first-lead")}
	s.planOrder(group.crew, terms.price, terms.steps)
	first, second := group.crew.steps[0], group.crew.steps[1]
	s.startStep(first, group.crew.agent)
	s.inviteHelper(first, name+".helper", terms.helperSplitBPS)
	s.acceptInvitation(first, name+".helper")
	s.completeStep(first)
	s.startStep(second, name+".second-lead")
	s.completeStep(second)
	for _, o := range []*order{group.solo, group.fullyRefunded, group.crew} {
		s.payByGateway(o)
	}
	return group
}

func (s *simulation) refundTimingGroup(group timingGroup, terms timingTerms) {
	orders := map[string]*order{"solo": group.solo, "full": group.fullyRefunded, "crew": group.crew, "step": group.crew}
	for _, template := range terms.refunds {
		r := &refund{id: s.generateID("r"), order: orders[template.scope], fault: template.fault, borneBy: template.borneBy, amount: template.amount}
		if template.scope == "step" {
			r.step = group.crew.steps[template.stepIndex]
		}
		s.sendRefund(r, "refund")
	}
}

// getFinalPositions returns, from the journal, each agent's balances and net transfers, and the platform's balances for each order.
func (s *simulation) getFinalPositions(entries []gjson.Result, group timingGroup) map[string]int64 {
	positions := map[string]int64{}
	addPositions := func(label string, isIncluded func(gjson.Result) bool, hasKey func(balanceKey) bool) {
		journal := readJournal(entries, isIncluded)
		for key := range journal {
			if balance := journal.getDayEndBalance(key, formatDay(s.now)); hasKey(key) && balance != 0 {
				positions[formatCase(label, key.account, strings.TrimPrefix(key.owner, group.name))] = balance
			}
		}
	}
	isAgentKey := func(key balanceKey) bool { return strings.HasPrefix(key.owner, group.name+".") }
	addPositions("balance", func(gjson.Result) bool { return true }, isAgentKey)
	addPositions("transfers", func(entry gjson.Result) bool { return strings.HasPrefix(entry.Get("kind").String(), "payout") }, isAgentKey)
	for label, o := range map[string]*order{"solo": group.solo, "fully refunded": group.fullyRefunded, "crew": group.crew} {
		addPositions(label, func(entry gjson.Result) bool { return entry.Get("order_id").String() == o.id }, func(key balanceKey) bool { return key.owner == "" })
	}
	return positions
}

// TestRefundTimingKeepsFinalPositions takes equal groups of orders through one sequence of payouts, and refunds each at another stage.
func TestRefundTimingKeepsFinalPositions(t *testing.T) {
	t.Parallel()
	runSeeds(t, nil, func(s *simulation) {
		var current *payout
		draft := func() { current = s.draftPayout(commission, timingCurrency, "") }
		approve := func() {
			for range 2 { // the first try may get total_changed
				if current.status == "draft" {
					s.approvePayout(current)
				}
			}
		}
		stages := []struct {
			name  string
			enter func()
		}{
			{"undrafted", func() { s.advanceClock(); s.advanceClock() }},
			{"drafted", draft},
			{"approved", approve},
			{"rejected", func() { s.rejectPayout(current) }},
			{"reapproved", func() { draft(); approve() }},
			{"paid", func() { s.markPayoutPaid(current) }},
			{"returned", func() {
				for _, recipient := range current.listRecipients() {
					s.returnItem(current, recipient)
				}
			}},
		}
		terms := s.chooseTimingTerms()
		var groups []timingGroup
		for _, stage := range stages {
			groups = append(groups, s.createTimingGroup(stage.name, terms))
		}
		for index, stage := range stages {
			stage.enter()
			s.refundTimingGroup(groups[index], terms)
			s.compareEntities()
		}
		draft()
		approve()
		s.markPayoutPaid(current)

		entries := s.listItems("/journal")
		expected := s.getFinalPositions(entries, groups[0])
		require.Subset(s.t, slices.Collect(maps.Keys(expected)), []string{"transfers: agent_payable: .helper", "crew: refund_expense: "})
		for _, group := range groups[1:] {
			require.Equal(s.t, expected, s.getFinalPositions(entries, group), "final positions after refunds at stage %q", group.name)
		}
		s.requireCases(combineCases([]string{"refund"}, payoutStages, refundScopes, slices.Concat(faults, bearers)))
	})
}
