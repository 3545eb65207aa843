package step_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/earning"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/step"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

func newChange() *books.UnitOfWork {
	return &books.UnitOfWork{
		Now: time.Date(2027, 1, 2, 9, 0, 0, 0, time.UTC), NewID: uuid.New,
		Tenant: &tenant.Tenant{TimeZone: "UTC", Policy: tenant.NewPolicy(800, 1_500)},
	}
}

func agent(n int) ident.ID { return ident.ID(fmt.Sprint("a", n)) }

func planOf(t require.TestingT, amount money.Minor, commission money.BPS, weights ...money.BPS) *step.Plan {
	request := step.PlanRequest{OrderID: "o1", Outline: step.Outline{AmountMinor: amount, Currency: "VND"}}
	for i, weight := range weights {
		request.Steps = append(request.Steps, step.Terms{OrderStepID: ident.ID(fmt.Sprint("s", i)), WeightBPS: &weight, CommissionBPS: &commission})
	}
	require.NoError(t, request.Validate())
	plan, err := step.CreatePlan(newChange(), request, false, map[ident.ID]*step.Step{})
	require.NoError(t, err)
	return plan
}

func openStep(commission money.Minor) *step.Step {
	return &step.Step{Part: step.Part{OrderStepID: "s1", StepCommissionMinor: commission}, OrderID: "o1", Status: step.Open, Currency: "VND"}
}

// startedStep is led by agent 0, and has a helper who has accepted for each share.
func startedStep(t *testing.T, c *books.UnitOfWork, commission money.Minor, helpers ...money.BPS) *step.Step {
	t.Helper()
	s := openStep(commission)
	require.NoError(t, s.Assign(c, step.Assignment{AgentID: agent(0), Role: earning.Lead}))
	require.NoError(t, s.Accept(c, step.Acceptance{AgentID: agent(0)}))
	for i, share := range helpers {
		require.NoError(t, s.Assign(c, step.Assignment{AgentID: agent(i + 1), Role: earning.Helper, SplitBPS: &share}))
		require.NoError(t, s.Accept(c, step.Acceptance{AgentID: agent(i + 1)}))
	}
	return s
}

// partsOfWhole draws n rates that sum to 10000.
func partsOfWhole(t *rapid.T, n int) []money.BPS {
	parts, left := make([]money.BPS, n), money.FullBPS
	for i := range n - 1 {
		parts[i] = money.BPS(rapid.Int64Range(0, int64(left)).Draw(t, "part"))
		left -= parts[i]
	}
	parts[n-1] = left
	return parts
}

func TestLastStepTakesTheRemainder(t *testing.T) {
	t.Parallel()
	assert.Equal(t, []step.Part{
		{OrderStepID: "s0", WeightBPS: 3_000, CommissionBPS: 1_500, StepRevenueMinor: 29_999, StepCommissionMinor: 4_499},
		{OrderStepID: "s1", WeightBPS: 7_000, CommissionBPS: 1_500, StepRevenueMinor: 70_000, StepCommissionMinor: 10_500},
	}, planOf(t, 99_999, 1_500, 3_000, 7_000).Steps)
}

func TestPlanDividesItsWholeAmount(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		amount := money.Minor(rapid.Int64Range(1, int64(money.MaxAmount)).Draw(t, "amount"))
		plan := planOf(t, amount, money.FullBPS, partsOfWhole(t, rapid.IntRange(1, step.MaxSteps).Draw(t, "steps"))...)

		require.Equal(t, amount, plan.CommissionMinor)
		for _, part := range plan.Steps[:len(plan.Steps)-1] {
			require.EqualValues(t, int64(amount)*int64(part.WeightBPS)/10_000, part.StepRevenueMinor)
		}
	})
}

func TestLeadTakesTheRemainder(t *testing.T) {
	t.Parallel()
	for _, example := range []struct {
		commission money.Minor
		helpers    []money.BPS
		earned     []money.Minor
		lines      int
	}{
		{4_499, []money.BPS{4_000, 2_000}, []money.Minor{1_801, 1_799, 899}, 4},
		{5, []money.BPS{0, 3_000}, []money.Minor{4, 0, 1}, 3},
		{money.MaxAmount, []money.BPS{9_999}, []money.Minor{1_000_000_000, 9_999_000_000_000}, 3},
		{0, []money.BPS{5_000}, []money.Minor{0, 0}, 0},
	} {
		c := newChange()
		s := startedStep(t, c, example.commission, example.helpers...)

		require.NoError(t, c.RunDecision(func() error { return s.Complete(c, step.Completion{}, false) }))

		for i, m := range s.Agents {
			assert.Equal(t, example.earned[i], m.AmountEarnedMinor)
		}
		lines := 0
		for _, entry := range c.Entries {
			lines += len(entry.Lines)
		}
		assert.Equal(t, example.lines, lines)
		assert.Len(t, c.Created, max(0, example.lines-1), "an earning for each credit")
	}
}

func TestWindowClosesExactlyAtItsDeadline(t *testing.T) {
	t.Parallel()
	c := newChange()
	s := startedStep(t, c, 100)
	require.NoError(t, s.Assign(c, step.Assignment{AgentID: "late", Role: earning.Specialist, SplitBPS: new(money.BPS(2_500))}))
	require.Equal(t, c.Now.Add(2*time.Hour), s.GetState().Deadline)

	c.Now = s.GetState().Deadline.Add(-time.Microsecond)
	s.ApplyDeadline(c)
	assert.Equal(t, step.Invited, s.Agents[1].Status)

	c.Now = s.GetState().Deadline
	assert.Equal(t, step.CodeWindowClosed, problem.FromError(s.Accept(c, step.Acceptance{AgentID: "late"})).Code)
	s.ApplyDeadline(c)
	assert.Equal(t, step.Expired, s.Agents[1].Status)
	assert.Equal(t, money.FullBPS, s.Agents[0].SplitBPS)
	assert.Zero(t, s.GetState().Deadline)
}

func TestThoseWhoDeclineMakeRoomAndTheListStaysBounded(t *testing.T) {
	t.Parallel()
	c := newChange()
	s := startedStep(t, c, 100, 1_000)
	for i := range 3 * step.MaxAgents {
		require.NoError(t, s.Assign(c, step.Assignment{AgentID: agent(i + 2), Role: earning.Helper, SplitBPS: new(money.BPS(8_999))}))
		require.NoError(t, s.Decline(c, step.Decline{AgentID: agent(i + 2)}))
	}
	assert.Len(t, s.Agents, step.MaxAgents)
	assert.Equal(t, []money.BPS{9_000, 1_000}, []money.BPS{s.Agents[0].SplitBPS, s.Agents[1].SplitBPS})
}

func TestAnyCommandsKeepTheSplitWholeAndPayExactly(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		c := newChange()
		s := openStep(money.Minor(rapid.Int64Range(0, int64(money.MaxAmount)).Draw(t, "commission")))
		anyAgent := rapid.Map(rapid.IntRange(0, 3), agent)
		// As in the store, a refused command's copy of the step is thrown away.
		try := func(command func(*step.Step) error) {
			changed := *s
			changed.Agents = slices.Clone(s.Agents)
			if err := c.RunDecision(func() error { return command(&changed) }); err != nil {
				require.NotNil(t, problem.FromError(err), err)
			} else {
				*s = changed
			}
		}
		t.Repeat(map[string]func(*rapid.T){
			"lead": func(t *rapid.T) {
				try(func(s *step.Step) error {
					return s.Assign(c, step.Assignment{AgentID: anyAgent.Draw(t, "lead"), Role: earning.Lead})
				})
			},
			"invite": func(t *rapid.T) {
				invitation := step.Assignment{AgentID: anyAgent.Draw(t, "helper"), Role: earning.Helper, SplitBPS: &partsOfWhole(t, 2)[0]}
				try(func(s *step.Step) error { return s.Assign(c, invitation) })
			},
			"accept": func(t *rapid.T) {
				try(func(s *step.Step) error { return s.Accept(c, step.Acceptance{AgentID: anyAgent.Draw(t, "agent")}) })
			},
			"decline": func(t *rapid.T) {
				try(func(s *step.Step) error { return s.Decline(c, step.Decline{AgentID: anyAgent.Draw(t, "agent")}) })
			},
			"override": func(t *rapid.T) {
				override := step.Override{OverriddenBy: anyAgent.Draw(t, "by")}
				for i, share := range partsOfWhole(t, rapid.IntRange(1, 4).Draw(t, "named")) {
					override.Splits = append(override.Splits, step.Share{AgentID: agent(i), SplitBPS: &share})
				}
				try(func(s *step.Step) error { return s.Override(c, override) })
			},
			"wait": func(t *rapid.T) {
				if c.Now = c.Now.Add(40 * time.Minute); rapid.Bool().Draw(t, "timer on time") {
					s.ApplyDeadline(c)
				}
			},
			"": func(t *rapid.T) { requireSoundCrew(t, s) },
		})

		if try(func(s *step.Step) error { return s.Complete(c, step.Completion{}, true) }); s.Status != step.Completed {
			require.Empty(t, c.Entries)
			return
		}
		requireSoundCrew(t, s)
		var paid money.Minor
		for _, m := range s.Agents {
			paid += m.AmountEarnedMinor
			require.True(t, m.Status == step.Accepted || m.AmountEarnedMinor == 0, "only those who accepted earn")
		}
		require.Equal(t, s.StepCommissionMinor, paid)
	})
}

func requireSoundCrew(t *rapid.T, s *step.Step) {
	var total, leads money.BPS
	seen := map[ident.ID]bool{}
	for _, m := range s.Agents {
		require.False(t, seen[m.AgentID], "an agent appears once")
		require.NoError(t, m.SplitBPS.Validate())
		seen[m.AgentID], total = true, total+m.SplitBPS
		if m.Role == earning.Lead && m.Status != step.Declined {
			leads++
			require.Positive(t, m.SplitBPS)
		}
	}
	require.LessOrEqual(t, leads, money.BPS(1))
	require.Equal(t, leads*money.FullBPS, total)
}
