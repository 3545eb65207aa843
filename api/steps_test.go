package api_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

// crewStep sends commands to one step.
type crewStep struct {
	*apitest.Client
	id string
}

// stepPlan divides 99,999 into ORDER.1 at weight 3000 and ORDER.2 at 7000. Their commissions are 4,499 and 7,000.
func stepPlan(orderID string, fields ...J) J {
	plan := J{"amount_minor": 99_999, "currency": "VND", "steps": []J{stepTerms(orderID+".1", 3_000, 1_500), stepTerms(orderID+".2", 7_000, 1_000)}}
	for _, replaced := range fields {
		maps.Copy(plan, replaced)
	}
	return plan
}

func stepTerms(id string, weight, commission int) J {
	return J{"order_step_id": id, "weight_bps": weight, "commission_bps": commission}
}

func planSteps(c *apitest.Client, orderID string) (first, second crewStep) {
	c.Post("/orders/"+orderID+"/steps", stepPlan(orderID)).Is(201)
	return crewStep{c, orderID + ".1"}, crewStep{c, orderID + ".2"}
}

func (s crewStep) path() string { return "/steps/" + s.id }

func (s crewStep) do(action string, body any) apitest.Response {
	return s.Post(s.path()+"/"+action, body)
}

func (s crewStep) offerLead(agent string) apitest.Response {
	return s.do("assignments", J{"agent_id": agent, "role": "lead"})
}

func (s crewStep) invite(agent string, split int) apitest.Response {
	return s.do("assignments", J{"agent_id": agent, "role": "helper", "split_bps": split})
}

func (s crewStep) accept(agent string) apitest.Response { return s.do("accept", J{"agent_id": agent}) }

func (s crewStep) override(by string, shares map[string]int) apitest.Response {
	var splits []J
	for _, agent := range slices.Sorted(maps.Keys(shares)) {
		splits = append(splits, J{"agent_id": agent, "split_bps": shares[agent]})
	}
	return s.do("split", J{"overridden_by": by, "splits": splits})
}

func (s crewStep) start(lead string) crewStep {
	s.offerLead(lead).Is(200)
	s.accept(lead).Has(J{"status": "in_progress"})
	return s
}

// completeWithThree splits the step 4000 (lead), 4000 (h1) and 2000 (h2).
func (s crewStep) completeWithThree() {
	s.start("lead")
	s.invite("h1", 4_000).Is(200)
	s.invite("h2", 2_000).Is(200)
	s.accept("h1").Is(200)
	s.accept("h2").Is(200)
	s.do("complete", nil).Is(200)
}

func (s crewStep) workflowID() string { return fmt.Sprintf("step/%s/%s", s.TenantID, s.id) }

func TestCrewOfThreeSharesAStepToTheUnit(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	s, _ := planSteps(c, "o1")
	c.Get("/orders/o1/steps").Has(J{"commission_minor": 11_499, "steps.#.step_revenue_minor": []int{29_999, 70_000}})
	c.Get("/steps?order_id=o1").Has(J{"items.#.status": []string{"open", "open"}, "items.0.agents": []J{}})

	s.start("lead")
	s.invite("h1", 3_000).Has(J{"agents.#.split_bps": []int{7_000, 3_000}})
	s.do("assignments", J{"agent_id": "sp", "role": "specialist", "split_bps": 2_000, "specialty": "gas", "assigned_by": "dispatcher"}).Is(200)
	s.do("split", J{"overridden_by": "lead", "reason": "heavy", "splits": []J{
		{"agent_id": "lead", "split_bps": 4_000}, {"agent_id": "h1", "split_bps": 4_000}, {"agent_id": "sp", "split_bps": 2_000},
	}}).Is(200)
	s.invite("h1", 3_000).Has(J{"agents.#.split_bps": []int{4_000, 4_000, 2_000}})
	s.accept("h1").Is(200)
	s.accept("sp").Is(200)
	done := s.do("complete", nil).Has(J{"status": "completed", "agents.#.amount_earned_minor": []int{1_801, 1_799, 899}})

	c.HasBooks(Books{"step_clearing": -4_499, "agent_payable": 4_499})
	c.Get("/journal?order_id=o1").Has(J{"items.#": 1, "items.0.kind": "step_earnings", "items.0.lines.#": 4})
	c.Get("/earnings?order_id=o1").Has(J{"items.#.status": []string{"accrued", "accrued", "accrued"}, "items.#.role": []string{"lead", "helper", "specialist"}})
	log := c.HasEvents(s.id, "StepAgentAssigned", "StepLeadAccepted", "StepAgentAssigned", "StepAgentAssigned", "StepSplitOverridden", "StepEarningsCalculated").Has(J{
		"items.0.producer": "dispatch-svc", "items.0.payload.split_bps": 10_000, "items.0.payload.specialty": nil,
		"items.1.payload.@keys":     []string{"order_step_id", "order_id", "lead_agent_id", "accepted_at", "helpers_invitation_deadline"},
		"items.3.payload.specialty": "gas", "items.3.payload.assigned_by": "dispatcher", "items.3.payload.is_override": false,
		"items.4.payload.reason": "heavy", "items.4.payload.changes": []J{
			{"agent_id": "lead", "old_split_bps": 5_000, "new_split_bps": 4_000}, {"agent_id": "h1", "old_split_bps": 3_000, "new_split_bps": 4_000},
		},
		"items.5.producer": "finance-svc", "items.5.payload.step_revenue_minor": 29_999, "items.5.payload.step_commission_minor": 4_499,
		"items.5.payload.agents.2":         J{"agent_id": "sp", "role": "specialist", "split_bps": 2_000, "amount_earned_minor": 899},
		"items.5.payload.journal_entry_id": done.Get("journal_entry_id").String(),
	})
	accepted := log.Get("items.1.payload")
	assert.Equal(t, 2*time.Hour, accepted.Get("helpers_invitation_deadline").Time().Sub(accepted.Get("accepted_at").Time()))
}

func TestPlanIsMadeOnceAndBeforeAnySettlement(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	s, _ := planSteps(c, "o1")
	_, err := server.Temporal().DescribeWorkflow(t.Context(), s.workflowID(), "")
	require.ErrorAs(t, err, new(*serviceerror.NotFound), "a step that waits for nobody has no run")

	c.Post("/orders/o1/steps", stepPlan("o1")).Is(200)
	c.Post("/orders/o1/steps", stepPlan("o1", J{"amount_minor": 1})).IsRejected(409, "id_conflict")
	c.Post("/orders/o2/steps", stepPlan("o1")).IsRejected(409, "id_conflict").Has(J{"field": "steps[0].order_step_id"})
	c.Post("/orders/o2/steps", stepPlan("o2", J{"steps": []J{stepTerms("a", 9_999, 0)}})).IsRejected(422, "weights_must_sum_to_10000")
	c.Post("/orders/o2/steps", stepPlan("o2", J{"steps": []J{stepTerms("a", 5_000, 0), stepTerms("a", 5_000, 0)}})).IsInvalidField("steps[1].order_step_id")
	c.Post("/orders/o2/steps", stepPlan("o2", J{"steps": []J{{"order_step_id": "a", "commission_bps": 0}}})).IsInvalidField("steps[0].weight_bps")
	c.Post("/orders/o2/steps", stepPlan("o2", J{"steps": slices.Repeat([]J{stepTerms("a", 99, 0)}, 101)})).IsInvalidField("steps")
	c.Post("/orders/o%202/steps", stepPlan("o2")).IsInvalidField("order_id")
	c.Post("/settlements", order("o2", "wallet", 1_000)).Has(J{"status": "failed"})
	c.Post("/orders/o2/steps", stepPlan("o2")).IsRejected(409, "plan_after_settlement")

	other := server.Tenant()
	crewStep{other, s.id}.offerLead("lead").IsRejected(404, "not_found")
	answers := apitest.RunConcurrently(8, func(i int) apitest.Response {
		return other.Post(fmt.Sprintf("/orders/rival%d/steps", i), stepPlan("o1"))
	})
	assert.Equal(t, map[int]int{201: 1, 409: 7}, apitest.CountStatuses(answers))
}

func TestStepRefusalsNameTheRuleAndChangeNothing(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	s, _ := planSteps(server.Tenant(), "o1")
	s.offerLead("first").Is(200)
	s.invite("h1", 1_000).IsRejected(409, "wrong_state")
	s.do("complete", nil).IsRejected(409, "wrong_state")
	s.do("decline", J{"agent_id": "first"}).Has(J{"status": "open", "agents.0.status": "declined", "agents.0.split_bps": 0})
	before := s.start("lead").invite("h1", 1_000).Is(200)

	s.offerLead("second").IsRejected(409, "step_has_a_lead")
	s.invite("h1", 2_000).IsRejected(409, "already_in_crew")
	s.invite("h2", 9_000).IsRejected(422, "lead_must_keep_a_share")
	s.do("assignments", J{"agent_id": "h2", "role": "helper"}).IsInvalidField("split_bps")
	s.do("assignments", J{"agent_id": "h2", "role": "lead", "split_bps": 1}).IsInvalidField("split_bps")
	s.accept("stranger").IsRejected(409, "not_invited")
	s.accept("first").IsRejected(409, "wrong_state")
	s.override("lead", map[string]int{"lead": 5_000, "h1": 4_999}).IsRejected(422, "split_must_sum_to_10000")
	s.override("lead", map[string]int{"h1": 10_000}).IsRejected(422, "lead_must_keep_a_share")
	s.override("h1", map[string]int{"lead": 5_000, "h1": 5_000}).IsRejected(409, "only_the_lead_overrides")
	server.AdvanceClock(2 * time.Hour)
	s.accept("h1").IsRejected(409, "invitation_window_closed")
	s.invite("h2", 1).IsRejected(409, "invitation_window_closed")
	s.override("lead", map[string]int{"lead": 5_000, "h2": 5_000}).IsRejected(409, "invitation_window_closed")

	assert.JSONEq(t, string(before.Body), string(s.Get(s.path()).Body))
	s.HasEvents(s.id, "StepAgentAssigned", "StepAgentAssigned", "StepLeadAccepted", "StepAgentAssigned")
	s.do("complete", nil).Has(J{"agents.#.status": []string{"declined", "accepted", "expired"}, "agents.#.amount_earned_minor": []int{0, 4_499, 0}})
	s.do("cancel", nil).IsRejected(409, "wrong_state")
}

func TestFiftyAgentsAcceptAtTheSameMoment(t *testing.T) {
	t.Parallel()
	s, _ := planSteps(apitest.Start(t).Tenant(), "o1")
	shares := map[string]int{}
	for i := range 50 {
		shares[fmt.Sprint("a", i)] = 200
	}
	s.start("a0").override("a0", shares).Has(J{"agents.#": 50})
	s.invite("one-too-many", 1).IsRejected(409, "crew_full")

	answers := apitest.RunConcurrently(50, func(i int) apitest.Response { return crewStep{s.WithoutRetries(), s.id}.accept(fmt.Sprint("a", i)) })

	require.Equal(t, map[int]int{200: 50}, apitest.CountStatuses(answers))
	s.do("complete", nil).Has(J{
		"agents.#.status":              slices.Repeat([]string{"accepted"}, 50),
		"agents.#.amount_earned_minor": append([]int{4_499 - 49*89}, slices.Repeat([]int{89}, 49)...),
	})
	s.Get("/events?event_name=StepAgentAssigned").Has(J{"items.#": 50, "items.49.payload.is_override": true, "items.49.payload.assigned_by": "a0"})
}

func TestCompletingTwiceWhileOverridesAreInFlightPostsOnce(t *testing.T) {
	t.Parallel()
	s, _ := planSteps(apitest.Start(t).Tenant(), "o1")
	s.start("lead").invite("h1", 1).Is(200)
	s.accept("h1").Is(200)

	for i, answer := range apitest.RunConcurrently(12, func(i int) apitest.Response {
		if i%4 == 0 {
			return s.do("complete", nil)
		}
		return s.override("lead", map[string]int{"lead": 10_000 - 777*i, "h1": 777 * i})
	}) {
		if i%4 == 0 || answer.Status == 200 {
			answer.Is(200)
		} else {
			answer.IsRejected(409, "wrong_state")
		}
	}

	helpers := 4_499 * s.Get(s.path()).Get("agents.1.split_bps").Int() / 10_000
	assert.Equal(t, helpers, s.Balance("agent_payable", "h1"))
	assert.Equal(t, 4_499-helpers, s.Balance("agent_payable", "lead"))
	s.Get("/journal?order_id=o1").Has(J{"items.#": 1})
	s.Get("/events?event_name=StepEarningsCalculated").Has(J{"items.#": 1})
}

func TestInvitationWindowClosesAcrossARestart(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	c := server.Tenant()
	c.SetPolicy(J{"helper_invite_window": "8s"})
	s, _ := planSteps(c, "o1")
	deadline := s.start("lead").invite("silent", 3_000).Is(200).Get("helpers_invitation_deadline").Time()

	server.Restart()

	closed := c.WaitUntil(s.path(), J{"status": "in_progress", "agents.#.status": []string{"accepted", "expired"}, "agents.#.split_bps": []int{10_000, 0}})
	assert.False(t, closed.Get("updated_at").Time().Before(deadline), "the window closed early")
	closed.Has(J{"workflow_id": s.workflowID(), "updated_by": nil})
	s.accept("silent").IsRejected(409, "invitation_window_closed")
}

func TestStepOutlivesItsRunAndTakesCommandsFromOps(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	s, _ := planSteps(server.Tenant(), "o1")
	ops := server.Temporal()
	require.NoError(t, ops.TerminateWorkflow(t.Context(), s.start("lead").workflowID(), "", "by mistake"))
	s.invite("h1", 3_000).Is(200)

	update, err := ops.UpdateWorkflow(t.Context(), client.UpdateWorkflowOptions{
		WorkflowID: s.workflowID(), UpdateName: "cancel", Args: []any{J{}}, WaitForStage: client.WorkflowUpdateStageCompleted,
	})
	require.NoError(t, err)
	var reply saga.CommandResult
	require.NoError(t, update.Get(t.Context(), &reply))

	var ending string
	require.NoError(t, ops.GetWorkflow(t.Context(), s.workflowID(), "").Get(t.Context(), &ending))
	assert.Equal(t, "cancelled", ending)
	s.do("cancel", nil).Has(J{"status": "cancelled", "agents.#.status": []string{"accepted", "expired"}})
	s.do("complete", nil).IsRejected(409, "wrong_state")
	s.HasBooks(Books{})
}

func TestOverrideOfAStepThatNeverStartedIsNoRepeat(t *testing.T) {
	t.Parallel()
	first, _ := planSteps(apitest.Start(t).Tenant(), "o1")
	first.offerLead("lead").Is(200)

	first.override("lead", map[string]int{"lead": 10_000}).IsRejected(409, "wrong_state")
}
