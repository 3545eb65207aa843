package product

import (
	"context"
	"fmt"
)

const stepCommissionBPS = 1_500

// Step is an order of one step: it is planned, its lead and then a helper are invited and accept, and it completes.
var Step = Life{byWallet, []stage{
	func(ctx context.Context, c *client, o order) error {
		plan := fmt.Appendf(nil, `{"amount_minor":%d,"currency":%q,"steps":[{"order_step_id":%q,"weight_bps":10000,"commission_bps":%d}]}`,
			o.amount, currency, o.id, stepCommissionBPS)
		return c.create(ctx, "/orders/"+o.id+"/steps", plan, status(`"voided":false`))
	},
	crewStage(0, "assignments", `,"role":"lead"`, "invited"),
	crewStage(0, "accept", "", "in_progress"),
	crewStage(1, "assignments", `,"role":"helper","split_bps":4000`, "invited"),
	crewStage(1, "accept", "", "in_progress"),
	func(ctx context.Context, c *client, o order) error {
		if err := c.act(ctx, "/steps/"+o.id+"/complete", nil, statusOf("completed")); err != nil {
			return err
		}
		c.reckon.books.move(stepClearing, agentPayable, o.amount*stepCommissionBPS/10_000)
		return nil
	},
}}

func crewStage(member int, action, fields, want string) stage {
	return func(ctx context.Context, c *client, o order) error {
		body := fmt.Appendf(nil, `{"agent_id":"bench-agent-%d"%s}`, (o.agent+member)%agents, fields)
		return c.act(ctx, "/steps/"+o.id+"/"+action, body, statusOf(want))
	}
}
