package api_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/domain/refund"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/gateway"
	"github.com/reckon-ledger/reckon/internal/gateway/sandbox"
	"github.com/reckon-ledger/reckon/workflows"
)

var (
	toSource = J{"destination": "source"}
	// unrefunded is the books of order o1, of 100,000, before any refund is posted.
	unrefunded = Books{"cash_gateway": 100_000, "vat_payable": 7_407, "revenue_commission": 13_889, "agent_payable": 78_704}
)

func useGateway(t *testing.T, c *apitest.Client, handler http.Handler) {
	listening := httptest.NewServer(handler)
	t.Cleanup(func() {
		listening.CloseClientConnections()
		listening.Close()
	})
	c.SetPolicy(J{"gateway_url": listening.URL})
}

// refundThroughSandbox settles o1 and asks for all of it back as r1, and returns once the gateway has the request.
func refundThroughSandbox(t *testing.T, c *apitest.Client, behavior sandbox.Behavior) *sandbox.Gateway {
	provider := sandbox.New()
	provider.SetBehavior("r1", behavior)
	useGateway(t, c, provider)
	c.Settle("o1", 100_000)
	c.Post("/refunds", refundOf("r1", 100_000, toSource)).Is(201)
	require.Eventually(t, func() bool { return provider.CountRequests("r1") > 0 }, apitest.WaitTimeout, apitest.PollInterval)
	return provider
}

func refundRun(c *apitest.Client) string { return fmt.Sprintf("refund/%s/r1", c.TenantID) }

func refundRunEnding(t *testing.T, temporal client.Client, c *apitest.Client) (ending string) {
	require.NoError(t, temporal.GetWorkflow(t.Context(), refundRun(c), "").Get(t.Context(), &ending))
	return ending
}

func TestGatewayThatDropsItsReplyIsAskedAgainAndRefundsOnce(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t, apitest.AllowLoopback).Tenant()

	provider := refundThroughSandbox(t, c, sandbox.DropResponse)

	c.WaitUntil("/refunds/r1", J{"status": "settled", "vat_minor": 7_407})
	assert.Equal(t, 2, provider.CountRequests("r1"))
	assert.Equal(t, []gateway.RefundRequest{{RefundID: "r1", GatewayRef: "ref-o1", AmountMinor: 100_000, Currency: "VND"}}, provider.ListRefunds())
	c.HasBooks(Books{})
}

func TestGatewayThatDeclinesReleasesTheAmount(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t, apitest.AllowLoopback).Tenant()

	refundThroughSandbox(t, c, sandbox.Decline)

	c.WaitUntil("/refunds/r1", J{"status": "failed", "failure_reason": "declined"})
	c.HasBooks(unrefunded)
	c.Get("/earnings?order_id=o1").Has(J{"items.0.holds": []string{}})
	c.Post("/refunds", refundOf("r2", 100_000)).Is(201)
}

func TestRefundStaysReservedWhateverHappensToItsRunWhileTheGatewayIsAsked(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.AllowLoopback)
	temporal := server.Temporal()
	for name, intervene := range interventions {
		for behavior, ending := range map[sandbox.Behavior]string{sandbox.Succeed: "settled", sandbox.Decline: "failed: declined"} {
			t.Run(name+", then "+ending, func(t *testing.T) {
				c := server.Tenant().For(t)
				provider := refundThroughSandbox(t, c, sandbox.Stall)

				intervene(t, temporal, refundRun(c))
				c.Post("/refunds", refundOf("r2", 1)).IsRejected(409, "refund_exceeds_price")
				c.Get("/earnings?order_id=o1").Has(J{"items.0.holds": []string{"pending_refund"}})
				c.HasBooks(unrefunded)
				provider.SetBehavior("r1", behavior)
				require.Eventually(t, func() bool {
					sweep, err := temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{TaskQueue: server.Config.TemporalTaskQueue}, workflows.RestartLostRuns)
					return err == nil && sweep.Get(t.Context(), nil) == nil && c.Get("/refunds/r1").Get("status").Str != "pending"
				}, apitest.WaitTimeout, apitest.PollInterval)

				assert.Equal(t, ending, refundRunEnding(t, temporal, c))
				resetWorkflow(t, temporal, refundRun(c))
				assert.Equal(t, ending, refundRunEnding(t, temporal, c))
				if behavior == sandbox.Succeed {
					c.HasBooks(Books{})
					assert.Len(t, provider.ListRefunds(), 1)
				} else {
					c.HasBooks(unrefunded)
				}
			})
		}
	}
}

func TestRefundWaitingForAReportFinishesWhateverHappensToItsRun(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t)
	temporal := server.Temporal()
	for name, intervene := range interventions {
		t.Run(name, func(t *testing.T) {
			c := server.Tenant().For(t)
			c.Settle("o1", 100_000, J{"gateway_fee_minor": 1_500})
			c.Post("/refunds", refundOf("r1", 100_000, toSource)).Is(201).Has(J{"status": "pending", "gateway_asked_at": nil, "workflow_id": refundRun(c)})

			resetWorkflow(t, temporal, refundRun(c))
			intervene(t, temporal, refundRun(c))
			if name == "cancel" {
				assert.Equal(t, "failed: cancelled", refundRunEnding(t, temporal, c))
			}
			for range 2 {
				c.Post("/refunds/r1/gateway-results", J{"outcome": "succeeded"}).Is(200).Has(J{"status": "settled", "excess": nil})
			}

			c.HasBooks(Books{"cash_gateway": -1_500, "gateway_fee_expense": 1_500})
			c.HasEvents("o1", "SettlementCreated", "PaymentConfirmed", "SettlementSettled", "RefundSettled")
		})
	}
}

func TestCancelBeforeTheRunHasAskedReleasesAndNeverAsks(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.AllowLoopback)
	c, temporal, provider := server.Tenant(), server.Temporal(), sandbox.New()
	useGateway(t, c, provider)
	c.Settle("o1", 100_000)
	idle := server.Replica(func(config *app.Config) { config.Roles = []app.Role{app.RoleAPI} })
	server.Stop()

	request := refund.Request{RefundID: "r1", OrderID: "o1", AmountMinor: 100_000, Fault: tenant.FaultFraud, Destination: refund.ToSource}
	_, err := idle.Store.OpenRefunds(t.Context(), saga.Batch[refund.Request]{TenantID: c.TenantID, Requests: []saga.BatchRequest[refund.Request]{{Items: []refund.Request{request}}}})
	require.NoError(t, err)
	_, err = temporal.ExecuteWorkflow(t.Context(), client.StartWorkflowOptions{ID: refundRun(c), TaskQueue: server.Config.TemporalTaskQueue}, refund.Saga.GetWorkflowType(), saga.Ref{Saga: refund.Saga, TenantID: c.TenantID, ID: "r1"})
	require.NoError(t, err)
	interventions["cancel"](t, temporal, refundRun(c))
	server.Restart()

	assert.Equal(t, "failed: cancelled", refundRunEnding(t, temporal, c))
	assert.Zero(t, provider.CountRequests("r1"))
	c.HasBooks(unrefunded)
}

func TestSuccessOfARequestInFlightIsBookedAfterAFailureWasReported(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t, apitest.AllowLoopback).Tenant()
	provider := refundThroughSandbox(t, c, sandbox.Stall)

	c.Post("/refunds/r1/gateway-results", J{"outcome": "failed"}).Is(200).Has(J{"status": "failed"})
	provider.SetBehavior("r1", sandbox.Succeed)

	c.WaitUntil("/refunds/r1", J{"status": "settled"})
	c.Post("/refunds/r1/gateway-results", J{"outcome": "failed"}).Is(200).Has(J{"status": "settled"})
	c.HasBooks(Books{})
}

func TestLateSuccessThatNoLongerFitsIsThePlatformsCost(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.Settle("o1", 100_000)
	c.Post("/refunds", refundOf("r1", 60_000, toSource)).Is(201)
	c.Post("/refunds/r1/gateway-results", J{"outcome": "failed"}).Is(200)
	c.Post("/refunds", refundOf("r2", 100_000, toSource)).Is(201)

	c.Post("/refunds/r1/gateway-results", J{"outcome": "succeeded"}).Is(200).Has(J{"status": "settled", "excess": true})
	c.Post("/refunds/r2/gateway-results", J{"outcome": "succeeded"}).Is(200).Has(J{"status": "settled", "excess": nil})
	for range 3 { // a gateway redelivers what is refused
		c.Post("/refunds/r2/gateway-results", J{"outcome": "failed"}).IsRejected(409, "wrong_state")
	}

	c.HasBooks(Books{"cash_gateway": -60_000, "refund_expense": 60_000})
	c.Get("/settlements/o1").Has(J{"refunded_minor": 100_000})
	c.Get("/alerts?subject=r1").Has(J{"items.#.kind": []string{"excess_refund"}})
	c.Get("/alerts?subject=r2").Has(J{"items.#.kind": []string{"refund_contradicted"}})
}

func TestGatewayURLThatComesLaterIsNotAskedForARefundMadeByHand(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.AllowLoopback)
	c, temporal, provider := server.Tenant(), server.Temporal(), sandbox.New()
	c.Settle("o1", 100_000)
	c.Post("/refunds", refundOf("r1", 100_000, toSource)).Is(201)
	useGateway(t, c, provider)
	resetWorkflow(t, temporal, refundRun(c))

	_, err := temporal.UpdateWorkflow(t.Context(), client.UpdateWorkflowOptions{
		WorkflowID: refundRun(c), UpdateName: "gateway-result", Args: []any{J{"outcome": "succeeded"}}, WaitForStage: client.WorkflowUpdateStageCompleted,
	})
	require.NoError(t, err)

	c.Get("/refunds/r1").Has(J{"status": "settled", "gateway_asked_at": nil})
	assert.Zero(t, provider.CountRequests("r1"))
}

func TestGatewayRequestsAreSignedThroughARotation(t *testing.T) {
	t.Parallel()
	server := apitest.Start(t, apitest.AllowLoopback)
	c, provider := server.Tenant(), sandbox.New()
	type received struct {
		header http.Header
		body   []byte
	}
	requests := make(chan received, 2)
	useGateway(t, c, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- received{r.Header, body}
		r.Body = io.NopCloser(bytes.NewReader(body))
		provider.ServeHTTP(w, r)
	}))
	c.Settle("o1", 100_000)
	old := c.Get("/gateway-secret").Is(200).Get("secret").Str
	current := c.Post("/gateway-secret/rotate", nil).Is(200).Get("secret").Str
	other := server.Tenant().Get("/gateway-secret").Is(200).Get("secret").Str
	c.Get("/gateway-secret").Has(J{"secret": current})
	verifiedBy := func(refundID string) (secrets []string) {
		c.Post("/refunds", refundOf(refundID, 1, toSource)).Is(201)
		c.WaitUntil("/refunds/"+refundID, J{"status": "settled"})
		request := <-requests
		assert.Equal(t, refundID, request.header.Get("Idempotency-Key"))
		for _, secret := range []string{old, current, other} {
			verifier, err := standardwebhooks.NewWebhook(secret)
			require.NoError(t, err)
			if verifier.Verify(request.body, request.header) == nil {
				secrets = append(secrets, secret)
			}
		}
		return secrets
	}

	assert.Equal(t, []string{old, current}, verifiedBy("r1"))
	server.AdvanceClock(apitest.Day)
	assert.Equal(t, []string{current}, verifiedBy("r2"))

	plain := c.WithScopes(tenant.ScopeRead, tenant.ScopeWrite)
	plain.Get("/gateway-secret").Is(403)
	plain.Post("/gateway-secret/rotate", nil).Is(403)
}

func TestGatewayURLIsCheckedWhenItIsSaved(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	own := httptest.NewServer(sandbox.New())
	t.Cleanup(own.Close)

	for _, refused := range []string{own.URL, "refunds", "mailto:someone"} {
		c.Do(http.MethodPatch, "/policy", J{"gateway_url": refused}).IsInvalidField("gateway_url")
	}
	c.SetPolicy(J{"gateway_url": ""})
}
