package api_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

func TestAnInboundEventIsKeptOnceWithAllItsFields(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	id := uuid.NewString()
	post := func(c *apitest.Client, members string) apitest.Response {
		return c.Post("/events", fmt.Appendf(nil, `{"event_id": %q, "event_name": "RatingCreated", "event_version": "1.7", %s}`, id, members))
	}
	const members = `"region": "north", "payload": {"rating_id": "r1", "agent_id": "a1", "score": 5, "ticket": 9007199254740993}`

	answers := apitest.RunConcurrently(8, func(int) apitest.Response { return post(c, members) })
	assert.Equal(t, map[int]int{201: 1, 200: 7}, apitest.CountStatuses(answers))
	post(c, `"payload":{"ticket":9007199254740993,"score":5,"agent_id":"a1","rating_id":"r1"},"trace_id":"retry","region":"north"`).
		Is(200).Has(J{"sequence": 1})
	post(c, strings.Replace(members, "993", "992", 1)).IsRejected(409, "id_conflict")
	post(c, strings.Replace(members, "north", "south", 1)).IsRejected(409, "id_conflict")
	post(server.Tenant(), members).IsRejected(409, "id_conflict")

	c.HasEvents("a1", "RatingCreated").Has(J{
		"items.0.event_id": id, "items.0.event_version": "1.7", "items.0.producer": "quality-svc", "items.0.aggregate_id": "r1",
		"items.0.payload.ticket": 9007199254740993, "items.0.extensions.region": "north",
	})
}

func TestAMalformedEventIsRefusedByField(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	carrying := func(fields J) J {
		return J{"payload": J{"order_id": "o1", "settlement": order("o1", "wallet", 100, fields)}}
	}
	var deep any = 1
	for range 40 {
		deep = J{"a": deep}
	}
	for _, bad := range []struct {
		field  string
		change J
	}{
		{"event_id", J{"event_id": "7"}},
		{"event_id", J{"event_id": nil}},
		{"event_name", J{"event_name": "SettlementSettled"}},
		{"event_version", J{"event_version": "2.0"}},
		{"event_version", J{"event_version": "one"}},
		{"occurred_at", J{"occurred_at": "0000-01-01T00:00:00+07:00"}},
		{"ordering_key", J{"ordering_key": "o2"}},
		{"tenant_id", J{"tenant_id": uuid.New()}},
		{"trace_id", J{"trace_id": "a\x00"}},
		{"note", J{"note": "a\x00"}},
		{"payload", J{"payload": nil}},
		{"payload", J{"payload": []int{1}}},
		{"payload", J{"payload": J{"order_id": "o1", "Agent_ID": "not an id"}}},
		{"payload.order_id", J{"payload": J{}}},
		{"payload.order_id", J{"payload": J{"order_id": "o 1"}}},
		{"payload.agent_id", J{"payload": J{"order_id": "o1", "agent_id": 7}}},
		{"payload.warranty_days", J{"payload": J{"order_id": "o1", "warranty_days": -1}}},
		{"payload.completed_at", J{"payload": J{"order_id": "o1", "completed_at": "9999-12-31T23:00:00Z"}}},
		{"payload.notes[1]", J{"payload": J{"order_id": "o1", "notes": []string{"", "\x00"}}}},
		{"payload.size", J{"payload": J{"order_id": "o1", "size": 1e300}}},
		{"payload" + strings.Repeat(".a", 32), J{"payload": deep}},
		{"payload.settlement.amount_minor", carrying(J{"amount_minor": 1.5})},
		{"payload.settlement.method", carrying(J{"method": "barter"})},
		{"payload.settlement.currency", carrying(J{"currency": "ZZZ"})},
		{"payload.settlement.partner_id", carrying(J{"method": "partner_wallet"})},
		{"payload.settlement.agent_id", carrying(J{"agent_id": nil})},
		{"payload.settlement.order_id", carrying(J{"order_id": "o2"})},
		{"payload.settlement.occurred_at", carrying(J{"occurred_at": "2999-01-01T00:00:00Z"})},
	} {
		event := apitest.BuildEvent("OrderCompleted", J{"order_id": "o1"})
		maps.Copy(event, bad.change)
		c.Post("/events", event).IsInvalidField(bad.field)
	}
	c.Post("/events", apitest.BuildEvent("OrderCompleted", J{"order_id": "o1", "note": strings.Repeat("x", 300_000)})).IsRejected(413, "event_too_large")
	c.Get("/events").Has(J{"items.#": 0})
}

func TestAResolvedComplaintStaysResolvedWhicheverEventCameFirst(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.Settle("o1", 100_000)
	opened := func(id string) J {
		return J{"complaint_id": id, "order_id": "o1", "agent_id": "a1", "category": "late"}
	}

	c.Publish("ComplaintOpened", opened("k1"))
	c.Get("/complaints/k1").Has(J{"resolved": false, "agent_id": "a1"})
	c.Publish("ComplaintResolved", J{"complaint_id": "k1", "order_id": "o1"})
	c.Publish("ComplaintOpened", opened("k1"))
	c.Publish("ComplaintResolved", J{"complaint_id": "k2", "order_id": "o1"})
	c.Publish("ComplaintOpened", opened("k2"))
	c.Publish("ComplaintOpened", J{"complaint_id": "k3", "order_id": "o1", "agent_id": nil})
	c.Post("/events", apitest.BuildEvent("ComplaintResolved", J{"complaint_id": "k3", "order_id": "o2"})).IsRejected(409, "id_conflict")

	c.Get("/complaints?order_id=o1").Has(J{"items.#.resolved": []bool{true, true, false}, "items.1.category": "late", "items.2.agent_id": nil})
	c.HasEvents("o2")
}
