// Package audit owns the verdict on a run. It works out from the clients' record what the journal
// must hold, by arithmetic of its own: it shares no code with the rules or the SQL that it judges.
package audit

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/reckon-ledger/reckon/torture/record"
)

// Finding is one broken promise.
type Finding struct {
	Rule Rule
	// Detail names the record, and gives the evidence.
	Detail string
}

// Rule is a promise, worded as its breach.
type Rule string

// The rules.
const (
	Lost         Rule = "acknowledged, but not posted as it should be"
	Unexplained  Rule = "posted, but refused, doubled or never asked for"
	WrongAnswer  Rule = "an answer that can't be true"
	Overdrawn    Rule = "more was taken than there was"
	Stuck        Rule = "stuck"
	GatewayDiff  Rule = "the gateway's record differs"
	EventDiff    Rule = "the outbox and the books differ"
	Undelivered  Rule = "an event was not delivered"
	OutOfOrder   Rule = "an event overtook an earlier one of its key"
	Unreconciled Rule = "reckon verify is not clean"
	Crashed      Rule = "a process ended by itself"
)

// Run returns every finding.
func Run(e *Evidence) []Finding {
	found := &findings{}
	for _, tenant := range e.Tenants {
		b := open(e, tenant, found)
		b.checkAnswers()
		b.checkBalances()
		b.checkEvents(e.Events)
		b.checkTopups()
		b.checkEarnings()
		b.checkOrders()
		b.checkWarranties(e.Began)
		b.checkPayouts()
		b.checkNothingElsePosted()
	}
	found.checkGateway(e)
	found.checkDeliveries(e)
	return found.all
}

type findings struct{ all []Finding }

func (f *findings) add(rule Rule, format string, args ...any) {
	f.all = append(f.all, Finding{rule, fmt.Sprintf(format, args...)})
}

// books is one tenant's part of the evidence.
type books struct {
	*findings
	record.Tenant
	requests map[record.Op]map[string][]*request
	// entries are by subject: the record that they are about.
	entries map[string][]*entry
	// refunds are the entries of that kind, by order.
	refunds map[string][]*entry
}

func open(e *Evidence, tenant record.Tenant, found *findings) *books {
	b := &books{
		findings: found, Tenant: tenant,
		requests: map[record.Op]map[string][]*request{}, entries: map[string][]*entry{}, refunds: map[string][]*entry{},
	}
	for _, call := range e.Calls {
		if call.Tenant == tenant.Name {
			b.file(call)
		}
	}
	for i := range e.Entries {
		if e.Entries[i].TenantID == tenant.ID {
			b.fileEntry(&e.Entries[i])
		}
	}
	return b
}

// quote sets out calls as evidence.
func quote(calls ...*record.Call) string {
	var text strings.Builder
	for _, call := range calls {
		encoded, _ := json.Marshal(call) // plain data can't fail to encode
		fmt.Fprintf(&text, "\n    call %s", encoded)
	}
	return text.String()
}
