package app_test

import (
	"bytes"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	commonpb "go.temporal.io/api/common/v1"
	enumspb "go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.uber.org/zap"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/app"
	"github.com/reckon-ledger/reckon/internal/codec"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/testenv"
)

type J = apitest.J

const temporalUIOrigin = "https://temporal.example"

func withPayloadKeys(keys ...string) apitest.Option {
	return func(config *app.Config) {
		config.PayloadKeys, config.PlainPayloads, config.TemporalUIURL = keys, false, temporalUIOrigin+"/ui"
	}
}

func sendRequest(t *testing.T, method, address string, body []byte, headers ...string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, bytes.NewReader(body))
	require.NoError(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return response.StatusCode, string(text)
}

func TestPayloadKeyIsRequiredByDefault(t *testing.T) {
	t.Parallel()
	_, err := new(app.TemporalConfig).BuildClientOptions(zap.NewNop())
	assert.ErrorContains(t, err, "--plain-payloads")
	_, err = (&app.TemporalConfig{PayloadKeys: []string{codec.NewKey(), "short"}}).BuildClientOptions(zap.NewNop())
	assert.ErrorContains(t, err, "payload key 2 must be 32 random bytes")
}

func TestHistoryDecryptionRequiresTenantOpsKey(t *testing.T) {
	t.Parallel()
	oldKey, newKey := codec.NewKey(), codec.NewKey()
	server := apitest.Start(t, withPayloadKeys(oldKey))
	c, otherTenant := server.Tenant(), server.Tenant()
	created := c.Post("/settlements", apitest.BuildOrder("o1", "cod", 7_654_321, J{"agent_id": "secret-agent"})).Is(201)
	c.Post("/settlements/o1/cod-collection", nil).Is(200)

	server.Stop()
	rotated := server.Replica(withPayloadKeys(newKey, oldKey))
	c.Via(rotated).Post("/settlements/o1/cod-remittance", J{"amount_minor": 7_654_321}).Is(200).Has(J{"status": "settled"})

	encryptedPayloads := &commonpb.Payloads{}
	for _, workflowID := range []string{created.Get("workflow_id").Str, fmt.Sprintf("settlement/%s/o1", c.TenantID)} {
		for history := rotated.Temporal().GetWorkflowHistory(t.Context(), workflowID, "", true, enumspb.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); {
			event, err := history.Next()
			require.NoError(t, err)
			stored, err := proto.Marshal(event)
			require.NoError(t, err)
			assert.NotRegexp(t, "7654321|secret-agent", string(stored))
			encryptedPayloads.Payloads = append(encryptedPayloads.Payloads, event.GetWorkflowExecutionStartedEventAttributes().GetInput().GetPayloads()...)
			encryptedPayloads.Payloads = append(encryptedPayloads.Payloads, event.GetMarkerRecordedEventAttributes().GetDetails()["result"].GetPayloads()...)
			encryptedPayloads.Payloads = append(encryptedPayloads.Payloads, event.GetWorkflowExecutionUpdateAcceptedEventAttributes().GetAcceptedRequest().GetInput().GetArgs().GetPayloads()...)
			if summary := event.GetUserMetadata().GetSummary(); summary != nil {
				encryptedPayloads.Payloads = append(encryptedPayloads.Payloads, summary)
			}
		}
	}
	request, err := protojson.Marshal(encryptedPayloads)
	require.NoError(t, err)
	decrypt := func(key, origin string) (status, decryptedCount int) {
		status, body := sendRequest(t, http.MethodPost, rotated.URL+"/codec/decode", request, "Authorization", "Bearer "+key, "Origin", origin)
		return status, strings.Count(body, "anNvbi9wbGFpbg==") // json/plain
	}
	for _, attempt := range []struct {
		key, origin            string
		status, decryptedCount int
	}{
		{c.APIKey, temporalUIOrigin, 200, len(encryptedPayloads.Payloads)},
		{otherTenant.APIKey, temporalUIOrigin, 200, 0},
		{c.Via(rotated).WithScopes(tenant.ScopeRead).APIKey, temporalUIOrigin, 403, 0},
		{c.APIKey, "https://elsewhere.example", 403, 0},
		{"", temporalUIOrigin, 401, 0},
	} {
		status, decryptedCount := decrypt(attempt.key, attempt.origin)
		assert.Equal(t, [2]int{attempt.status, attempt.decryptedCount}, [2]int{status, decryptedCount})
	}
}

func TestFailureMessagesAreEncrypted(t *testing.T) {
	t.Parallel()
	options, err := (&app.TemporalConfig{PayloadKeys: []string{codec.NewKey()}}).BuildClientOptions(zap.NewNop())
	require.NoError(t, err)

	failure := options.FailureConverter.ErrorToFailure(temporal.NewApplicationError("wallet of c1", "Permanent"))

	assert.NotContains(t, failure.String(), "wallet")
	assert.ErrorContains(t, options.FailureConverter.FailureToError(failure), "wallet of c1")
}

func TestTemporalWithTLSAndAPIKey(t *testing.T) {
	t.Parallel()
	backend := &http.Transport{Protocols: &http.Protocols{}}
	backend.Protocols.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: testenv.GetTemporalAddress(t)})
	proxy.Transport, proxy.FlushInterval, proxy.ErrorLog = backend, -1, zap.NewStdLog(zap.NewNop())
	tlsProxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if assert.Equal(t, "Bearer temporal-key", r.Header.Get("Authorization")) {
			proxy.ServeHTTP(w, r)
		}
	}))
	tlsProxy.EnableHTTP2 = true
	tlsProxy.StartTLS()
	t.Cleanup(tlsProxy.Close)
	caFile := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: tlsProxy.Certificate().Raw}), 0o600))

	c := apitest.Start(t, func(config *app.Config) {
		config.TemporalAddress, config.TemporalTLSCA, config.TemporalAPIKey = tlsProxy.Listener.Addr().String(), caFile, "temporal-key"
	}).Tenant()

	c.Settle("o1", 1_000)
}
