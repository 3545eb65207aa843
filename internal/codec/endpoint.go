package codec

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"

	commonpb "go.temporal.io/api/common/v1"
	"go.temporal.io/sdk/converter"

	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

const maxRequestBytes = 8 << 20

// tenantIDPattern matches the tenant ID, which is the first UUID in a workflow ID. Sweeps over all tenants have none,
// and their payloads contain only counts.
var tenantIDPattern = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)

// Endpoint is the codec server for the Temporal UI. It requires an API key with the ops scope, and decrypts only the
// payloads that the key could read through the API.
type Endpoint struct {
	Codec *Codec
	// UIURL is the only origin that CORS allows.
	UIURL        string
	Authenticate func(*http.Request) (*tenant.Key, error)
}

func (e Endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Vary", "Origin")
	if origin := r.Header.Get("Origin"); origin != "" {
		if ui, err := url.Parse(e.UIURL); err != nil || origin != ui.Scheme+"://"+ui.Host {
			http.Error(w, "this page's origin is not --temporal-ui-url", http.StatusForbidden)
			return
		}
		w.Header().Set("Access-Control-Allow-Origin", origin)
		w.Header().Set("Access-Control-Allow-Credentials", "true")
		w.Header().Set("Access-Control-Allow-Headers", "Authorization, Authorization-Extras, Content-Type, X-Namespace")
	}
	if r.Method == http.MethodOptions {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	switch key, err := e.Authenticate(r); {
	case err != nil:
		http.Error(w, "sign in to Reckon's console, or send an API key", http.StatusUnauthorized)
	case !key.HasScope(tenant.ScopeOps):
		http.Error(w, "the key lacks the scope ops", http.StatusForbidden)
	default:
		http.MaxBytesHandler(converter.NewPayloadCodecHTTPHandler(scopedCodec{e.Codec.withWorkflowID(key.TenantID.String()), key}), maxRequestBytes).ServeHTTP(w, r)
	}
}

// scopedCodec is a Codec restricted to the permissions of one API key.
type scopedCodec struct {
	*Codec
	key *tenant.Key
}

// Decode returns the payloads that v.key may not read still encrypted.
func (v scopedCodec) Decode(payloads []*commonpb.Payload) ([]*commonpb.Payload, error) {
	return mapPayloads(payloads, func(payload *commonpb.Payload) (*commonpb.Payload, error) {
		if !CanReadWorkflow(v.key, string(payload.GetMetadata()[metadataWorkflowID])) {
			return payload, nil
		}
		return v.decryptPayload(payload)
	})
}

// CanReadWorkflow reports whether key may read the payloads and failures of workflowID.
func CanReadWorkflow(key *tenant.Key, workflowID string) bool {
	if !key.HasScope(tenant.ScopeOps) {
		return false
	}
	owner := tenantIDPattern.FindString(workflowID)
	if owner == "" {
		return workflowID != ""
	}
	// A payload that the UI encoded has only the tenant ID as its workflowID, and may be a payout order command.
	isPayoutWorkflow := strings.HasPrefix(workflowID, "payout") || workflowID == owner
	return owner == key.TenantID.String() && (!isPayoutWorkflow || key.HasScope(tenant.ScopePayoutsManage))
}
