package events_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/reckon-ledger/reckon/events"
)

func TestPayloadsThatOtherTeamsCodeAgainstHaveExactlyTheirFields(t *testing.T) {
	t.Parallel()
	for name, want := range map[events.Name]string{
		events.NameSettlementSettled:      "settlement_id order_id method amount_minor currency agent_id customer_id settled_at refund_window_until journal_entry_id",
		events.NameCODCollected:           "settlement_id order_id agent_id amount_minor currency agent_cod_receivable_delta collected_at",
		events.NameRefundSettled:          "refund_id order_id customer_id agent_id type amount_minor currency fault after_payout destination journal_entry_id borne_by agent_debt_minor charged_agent_ids cause",
		events.NameComplaintOpened:        "complaint_id order_id agent_id category opened_at",
		events.NameComplaintResolved:      "complaint_id order_id",
		events.NameStepAgentAssigned:      "order_step_id order_id agent_id role specialty split_bps is_override assigned_by assigned_at",
		events.NameStepLeadAccepted:       "order_step_id order_id lead_agent_id accepted_at helpers_invitation_deadline",
		events.NameStepSplitOverridden:    "order_step_id order_id overridden_by changes overridden_at reason",
		events.NameStepEarningsCalculated: "order_step_id order_id step_revenue_minor currency step_commission_minor agents journal_entry_id calculated_at",
	} {
		definition, _ := events.Lookup(name)
		var got []string
		for field := range definition.Type.Fields() {
			jsonName, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			got = append(got, jsonName)
		}
		assert.ElementsMatch(t, strings.Fields(want), got, name)
	}
}
