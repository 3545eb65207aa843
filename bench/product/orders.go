package product

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"
)

const (
	currency  = "VND"
	agents    = 1_000
	customers = 10_000
	partnerID = "bench-partner"
	minPrice  = 50_000
	maxPrice  = 500_000
)

// method is a way to pay, with the account that a settlement by it debits.
type method struct {
	name   string
	source account
	// captured says that the gateway has taken the money already.
	captured bool
}

var (
	byCapturedGateway = method{name: "gateway", source: cashGateway, captured: true}
	byAwaitedGateway  = method{name: "gateway", source: cashGateway}
	byWallet          = method{name: "wallet", source: customerWallet}
	byPartnerWallet   = method{name: "partner_wallet", source: partnerWallet}
	byCash            = method{name: "cod", source: cashClearing}
)

type order struct {
	id              string
	method          method
	amount          int64
	customer, agent int
	// occurredAt is zero for now.
	occurredAt time.Time
}

// past dates orders a gap apart, from a start on. With no gap they are not dated.
type past struct {
	start time.Time
	gap   time.Duration
	dated atomic.Int64
}

func (p *past) next() time.Time {
	if p.gap == 0 {
		return time.Time{}
	}
	return p.start.Add(time.Duration(p.dated.Add(1)) * p.gap)
}

func (r *Reckon) newID() string { return r.idPrefix + strconv.FormatInt(r.lastID.Add(1), 10) }

func customerID(n int) string { return "bench-customer-" + strconv.Itoa(n) }

func (c *client) newOrder(by method) order {
	return order{
		id:         c.reckon.newID(),
		occurredAt: c.reckon.past.next(),
		method:     by,
		amount:     minPrice + c.random.Int64N(maxPrice-minPrice),
		customer:   c.random.IntN(customers),
		agent:      c.random.IntN(agents),
	}
}

// mixedOrder is the standard workload: half captured gateway payments, half wallet payments.
func (c *client) mixedOrder() order {
	if c.random.IntN(2) == 0 {
		return c.newOrder(byCapturedGateway)
	}
	return c.newOrder(byWallet)
}

func (o order) gatewayFee() int64 { return o.amount / 100 }

func (o order) appendJSON(body []byte) []byte {
	body = appendAll(body, `{"order_id":"`, o.id, `","method":"`, o.method.name, `","currency":"`, currency,
		`","customer_id":"`, customerID(o.customer), `","agent_id":"bench-agent-`, strconv.Itoa(o.agent), `",`)
	if o.method.captured {
		body = o.appendCapture(body)
	}
	if !o.occurredAt.IsZero() {
		body = appendAll(body, `"occurred_at":"`, o.occurredAt.Format(time.RFC3339Nano), `",`)
	}
	if o.method == byPartnerWallet {
		body = appendAll(body, `"partner_id":"`, partnerID, `",`)
	}
	return o.appendAmount(body)
}

func (o order) appendCapture(body []byte) []byte {
	return appendAll(body, `"gateway_ref":"`, o.id, `","gateway_fee_minor":`, strconv.FormatInt(o.gatewayFee(), 10), `,`)
}

// appendAmount ends the body.
func (o order) appendAmount(body []byte) []byte {
	return appendAll(body, `"amount_minor":`, strconv.FormatInt(o.amount, 10), `}`)
}

// status is a record's status as an answer spells it. Searching for that is far
// cheaper than decoding the answer.
type status []byte

func statusOf(name string) status { return status(`"status":"` + name + `"`) }

var settled = statusOf("settled")

// create posts a new record, which must answer 201 with the wanted status.
func (c *client) create(ctx context.Context, path string, body []byte, want status) error {
	return c.post(ctx, path, body, http.StatusCreated, want)
}

// act posts a command, which must answer 200 with the wanted status.
func (c *client) act(ctx context.Context, path string, body []byte, want status) error {
	return c.post(ctx, path, body, http.StatusOK, want)
}

func (c *client) post(ctx context.Context, path string, body []byte, code int, want status) error {
	got, err := c.send(ctx, http.MethodPost, path, body)
	if err != nil {
		return err
	}
	if (got.code != code && !got.repeated) || !bytes.Contains(got.body, want) {
		return fmt.Errorf("POST /v1%s: want %d with %s, got %s", path, code, want, got)
	}
	return nil
}

// open asks for the order's settlement.
func (c *client) open(ctx context.Context, o order, want status) error {
	c.body = o.appendJSON(c.body[:0])
	return c.create(ctx, "/settlements", c.body, want)
}
