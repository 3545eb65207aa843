package api

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// exampleOverrides holds complete examples for the operations whose fields depend on each other.
var exampleOverrides = map[string]string{
	"createAdjustment": `{"adjustment_id": "opening-1", "reason": "Opening balance", "currency": "VND", "lines": [
		{"account": "cash_bank", "debit_minor": 5000000}, {"account": "opening_equity", "credit_minor": 5000000}]}`,
	"postEvent": `{"event_id": "5b0c8a52-3f7e-4c1d-9e64-2a7d1f0b8c33", "event_name": "ComplaintOpened", "payload": {
		"complaint_id": "complaint-1", "order_id": "order-1", "agent_id": "agent-1", "category": "quality", "opened_at": "2026-12-01T09:30:00Z"}}`,
	"createSettlementBatch": `{"items": [
		{"order_id": "order-2", "method": "cod", "amount_minor": 250000, "currency": "VND", "customer_id": "customer-1", "agent_id": "agent-1"},
		{"order_id": "order-3", "method": "wallet", "amount_minor": 120000, "currency": "VND", "customer_id": "customer-1", "agent_id": "agent-2"}]}`,
	"updatePolicy": `{"commission_bps": 1500, "payout_delay": "24h"}`,
}

// addExamples gives each request body an example that can be sent as it is.
func addExamples(spec *huma.OpenAPI) {
	for _, item := range spec.Paths {
		for _, operation := range []*huma.Operation{item.Post, item.Put, item.Patch, item.Delete} {
			if operation == nil || operation.RequestBody == nil {
				continue
			}
			body := operation.RequestBody.Content["application/json"]
			body.Example = buildExample(spec.Components.Schemas, body.Schema)
			if override, exists := exampleOverrides[operation.OperationID]; exists {
				body.Example = json.RawMessage(override)
			}
		}
	}
}

// buildExample builds a value from the fields that are required or have their own example.
func buildExample(registry huma.Registry, schema *huma.Schema) any {
	switch {
	case len(schema.Examples) > 0:
		return schema.Examples[0]
	case schema.Ref != "":
		return buildExample(registry, registry.Map()[strings.TrimPrefix(schema.Ref, schemaPrefix)])
	case len(schema.Enum) > 0:
		return schema.Enum[0]
	case schema.Items != nil:
		return []any{buildExample(registry, schema.Items)}
	}
	object := map[string]any{}
	for name, property := range schema.Properties {
		if slices.Contains(schema.Required, name) || len(property.Examples) > 0 {
			object[name] = buildExample(registry, property)
		}
	}
	return object
}
