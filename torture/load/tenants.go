package load

import (
	"context"
	"fmt"
	"net/http"

	"github.com/reckon-ledger/reckon/torture/record"
)

type policy struct {
	GatewayURL   string `json:"gateway_url"`
	PayoutDelay  string `json:"payout_delay"`
	RefundWindow string `json:"refund_window"`
	LoyaltyBPS   int64  `json:"loyalty_bps"`
}

type subscription struct {
	ID         string   `json:"subscription_id"`
	URL        string   `json:"url"`
	EventNames []string `json:"event_names,omitzero"`
}

// forEachTenant plays a story for one tenant after another.
func (l *Load) forEachTenant(ctx context.Context, play func(*story) error) error {
	for i := range l.Tenants {
		s := l.newStory(ctx)
		s.tenant = &l.Tenants[i]
		if err := play(s); err != nil {
			return fmt.Errorf("tenant %s: %w", s.tenant.Name, err)
		}
	}
	return ctx.Err()
}

// Prepare gives each tenant its policy, its webhook and a partner with money.
func (l *Load) Prepare(ctx context.Context) error {
	return l.forEachTenant(ctx, func(s *story) error {
		terms := policy{GatewayURL: l.GatewayURL, PayoutDelay: "0s", RefundWindow: "1s", LoyaltyBPS: s.tenant.LoyaltyBPS}
		if _, err := manage[struct{}](ctx, l, s.tenant, http.MethodPatch, "/policy", &terms); err != nil {
			return err
		}
		_, err := manage[struct{}](ctx, l, s.tenant, http.MethodPost, "/subscriptions", &subscription{"audit", l.WebhookURL, s.tenant.WebhookEvents})
		s.topUp("partner", partner, 1e13)
		return err
	})
}

// Finish ends every story, and then each tenant's business: it recognises what is due and pays the agents all that they are owed.
func (l *Load) Finish(ctx context.Context) error {
	close(l.calm)
	l.playing.Wait()
	return l.forEachTenant(ctx, func(s *story) error {
		recognition := s.recognition()
		s.send(recognition)
		s.ending("/recognition-runs/"+recognition.ID, "running")
		s.awaitConsumers() // one of them starts settlements

		// A try that went unanswered may have made a draft after its retry was refused.
		drafts, err := get[struct{ Items []record.Body }](ctx, l, s.tenant, "/payout-orders?status=draft")
		for _, draft := range drafts.Items {
			s.must(record.CancelDraft, draft.PayoutOrderID, record.Body{})
		}
		var agents []string
		for n := range paidAgents {
			agents = append(agents, paidAgent(n))
		}
		if id, ok := s.approvePayout(agents...); ok {
			s.must(record.MarkPaid, id, record.Body{})
		}
		return err
	})
}

// Drain waits until every consumer has taken every event.
func (l *Load) Drain(ctx context.Context) error {
	return l.forEachTenant(ctx, func(s *story) error {
		s.awaitConsumers()
		return nil
	})
}

// awaitConsumers replays dead letters, as Ops would after an outage.
func (s *story) awaitConsumers() {
	type consumer struct {
		Name          string
		Pending, Dead int
	}
	s.until(s.ctx, "the consumers of "+s.tenant.Name+" have not caught up", func() bool {
		consumers, err := get[struct{ Items []consumer }](s.ctx, s.Load, s.tenant, "/consumers")
		done := err == nil
		for _, c := range consumers.Items {
			if c.Dead > 0 { // if this fails, the next look tries again
				_, _ = manage[struct{}](s.ctx, s.Load, s.tenant, http.MethodPost, "/dead-letters/replay", &map[string]string{"consumer": c.Name})
			}
			done = done && c.Pending+c.Dead == 0
		}
		return done
	})
}
