package api

import (
	"cmp"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

const schemaPrefix = "#/components/schemas/"

// unprefixedPackages lists the packages whose type names need no package prefix.
var unprefixedPackages = []string{"api", "db", "events", "books", "delivery", "funds", "ledger", "notification", "tenant"}

// publicNames overrides the schema names that are ambiguous outside their packages.
var publicNames = map[string]string{
	"AlertState":                 "Alert",
	"AuditHead":                  "ChainHead",
	"AuditMismatch":              "Mismatch",
	"AuditReconciliation":        "Reconciliation",
	"AuditRequest":               "ReconciliationRequest",
	"AuditStatus":                "ReconciliationStatus",
	"Backlog":                    "ConsumerBacklog",
	"Entry":                      "JournalEntry",
	"Feed":                       "EventPage",
	"Kind":                       "NotificationKind",
	"Line":                       "JournalLine",
	"Party":                      "RecipientType",
	"PayoutReturnDetails":        "PayoutBounce",
	"Profile":                    "AgentProfile",
	"RefundWarrantyCancellation": "WarrantyCancellation",
	"ReportDeferredRevenue":      "DeferredRevenueReport",
	"ReportIncome":               "IncomeReport",
	"ReportStatement":            "Statement",
	"ReportVAT":                  "VATReport",
	"Rotation":                   "SecretRotation",
	"Status":                     "DeliveryStatus",
	"StepOutline":                "PlanRequest",
	"StepPlan":                   "Plan",
	"WarrantyTerms":              "WarrantyPackageRequest",
}

// getSchemaName prefixes the package name, as in SettlementRequest for settlement.Request, because several sagas have a Request.
func getSchemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if strings.HasPrefix(t.Name(), "Page[") {
		return getSchemaName(t.Field(0).Type.Elem(), hint) + "Page"
	}
	name, packageName := huma.DefaultSchemaNamer(t, hint), path.Base(t.PkgPath())
	if t.PkgPath() != "" && !slices.Contains(unprefixedPackages, packageName) && !strings.Contains(strings.ToLower(name), packageName) {
		name = strings.ToUpper(packageName[:1]) + packageName[1:] + name
	}
	return cmp.Or(publicNames[name], name)
}

// refineSchemas adds the constraints of the domain types, whose packages can't import huma.
func refineSchemas(spec *huma.OpenAPI) {
	registry := spec.Components.Schemas
	for name, schema := range maps.Clone(registry.Map()) {
		schema.AdditionalProperties = nil // responses may gain fields
		t := registry.TypeFromRef(schemaPrefix + name)
		if t == nil { // an enum of a filter
			continue
		}
		for _, field := range listJSONFields(t) {
			if name, optional := validate.ParseJSONTag(field); schema.Properties[name] != nil {
				refineSchema(registry, schema.Properties[name], field.Type)
				addGeneratorHints(schema.Properties[name], field.Type, optional)
			}
		}
	}
	addExamples(spec)
}

// addGeneratorHints lets the Go client distinguish an omitted field from zero or an empty list wherever the server does.
func addGeneratorHints(schema *huma.Schema, t reflect.Type, optional bool) {
	switch {
	case t.Kind() == reflect.Pointer && !optional && (t.Elem() == reflect.TypeFor[money.BPS]() || t.Elem() == reflect.TypeFor[money.Minor]()):
		schema.Nullable = false // a pointer only to distinguish 0 from an omitted field
	case t.Kind() == reflect.Pointer && (optional || schema.Nullable):
		schema.Extensions = map[string]any{"x-go-type-skip-optional-pointer": false, "x-omitempty": optional}
	case schema.Items != nil && optional:
		schema.Extensions = map[string]any{"x-omitempty": false}
	}
}

// registerEnumSchema registers a named schema for an enum, so that a generated client has one type for it.
func registerEnumSchema(registry huma.Registry, t reflect.Type, values []string) (ref string) {
	name, enum := getSchemaName(t, ""), &huma.Schema{Type: huma.TypeString}
	for _, value := range values {
		enum.Enum = append(enum.Enum, value)
	}
	if other := registry.Map()[name]; other != nil && !slices.Equal(other.Enum, enum.Enum) {
		panic("two schemas are named " + name)
	}
	registry.Map()[name] = enum
	return schemaPrefix + name
}

func refineSchema(registry huma.Registry, schema *huma.Schema, t reflect.Type) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if schema.Items != nil && t.Kind() == reflect.Slice {
		schema.Nullable = false
		refineSchema(registry, schema.Items, t.Elem())
	}
	switch value := reflect.Zero(t).Interface().(type) {
	case validate.Enum:
		schema.Ref, schema.Type, schema.Nullable = registerEnumSchema(registry, t, value.Values()), "", false
	case ident.ID:
		schema.Pattern = ident.Pattern
	case ident.Text:
		schema.MinLength, schema.MaxLength = new(1), new(ident.MaxTextLength)
	case money.BPS:
		schema.Minimum, schema.Maximum = new(0.0), new(float64(money.FullBPS))
	case money.Currency:
		schema.Pattern, schema.Examples = "^[A-Za-z]{3}$", []any{"VND"}
	case calendar.Timestamp:
		schema.Format, schema.Description = "date-time", "When it happened: now by default, and never in the future."
	case calendar.Date:
		schema.Format = "date"
	case calendar.DateOrTime:
		schema.Examples = []any{"2027-01-01", "2027-01-01T09:30:00+07:00"}
	case calendar.Duration:
		schema.Examples = []any{"24h"}
	case jsontext.Value:
		schema.Type, schema.ContentEncoding = huma.TypeObject, ""
	case uuid.UUID:
		schema.Format = "uuid"
	}
}
