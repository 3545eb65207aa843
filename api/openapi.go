package api

import (
	"net/http"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

//go:generate go run ./internal/genspec openapi.json

const introduction = `The money engine of a services marketplace.

The client names what it creates, and that id is the idempotency key for ever: a new id gets 201, the same request
again gets 200 and the record as it now stands, and the same id with other content gets 409. A 2xx means committed.
A command takes an Idempotency-Key header. After a 503 or a 429, or no answer at all, send the same request again.

Amounts are integers in the currency's minor unit, and rates are basis points.`

// Spec returns the OpenAPI description of the routes.
func (a *API) Spec() *huma.OpenAPI { return a.spec }

func newSpec() *huma.OpenAPI {
	return &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info: &huma.Info{
			Title: "Reckon", Version: "1", Description: introduction,
			License: &huma.License{Name: "Apache-2.0", Identifier: "Apache-2.0"},
		},
		Components: &huma.Components{
			Schemas:         huma.NewMapRegistry(schemaPrefix, getSchemaName),
			SecuritySchemes: map[string]*huma.SecurityScheme{"key": {Type: "http", Scheme: "bearer", Description: "An API key."}},
		},
	}
}

func describeRoute[In, Out any](spec *huma.OpenAPI, r route, formats []responseFormat[In]) {
	schemas := spec.Components.Schemas
	buildContent := func(mediaType string, body reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{mediaType: {Schema: schemas.Schema(body, true, r.operationID)}}
	}
	method, path := r.splitPattern()
	responseContent, formatNames := map[string]*huma.MediaType{}, &huma.Schema{Type: huma.TypeString}
	for _, f := range formats {
		formatNames.Enum = append(formatNames.Enum, f.name)
		responseContent[f.mediaType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
		if f.write == nil {
			responseContent[f.mediaType].Schema = schemas.Schema(reflect.TypeFor[Out](), true, r.operationID)
		}
	}
	operation := &huma.Operation{
		OperationID: r.operationID, Method: method, Path: path, Summary: r.summary, Tags: []string{r.tag},
		Description: "Needs the scope `" + strings.Join(validate.ToStrings(r.scopes...), "` or `") + "`.",
		Responses: map[string]*huma.Response{
			"200":     {Description: "Done.", Content: responseContent},
			"default": {Description: "A problem.", Content: buildContent(problemMediaType, reflect.TypeFor[Problem]())},
		},
	}
	for _, scope := range r.scopes {
		operation.Security = append(operation.Security, map[string][]string{"key": {string(scope)}})
	}
	if r.isCreate {
		operation.Responses["200"].Description = "A repeat: the record as it now stands."
		operation.Responses["201"] = &huma.Response{Description: "Created.", Content: responseContent}
	}
	for _, match := range pathParameter.FindAllStringSubmatch(path, -1) {
		operation.Parameters = append(operation.Parameters, &huma.Param{Name: match[1], In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}})
	}
	if r.storesResult {
		operation.Parameters = append(operation.Parameters, describeIdempotencyKey())
	}
	input, needsBody := reflect.TypeFor[In](), false
	for _, field := range listJSONFields(input) {
		name, optional := validate.ParseJSONTag(field)
		needsBody = needsBody || !optional
		if method == http.MethodGet {
			schema := huma.SchemaFromField(schemas, field, name)
			refineSchema(schemas, schema, field.Type)
			operation.Parameters = append(operation.Parameters, &huma.Param{Name: name, In: "query", Required: !optional, Description: schema.Description, Schema: schema})
		}
	}
	if len(formats) > 1 {
		operation.Parameters = append(operation.Parameters, &huma.Param{
			Name: formatParameter, In: "query", Schema: formatNames,
			Description: "The answer's format. Without it the Accept header decides, and then the first is the default.",
		})
	}
	if method != http.MethodGet && len(listJSONFields(input)) > 0 {
		operation.RequestBody = &huma.RequestBody{Required: needsBody, Content: buildContent("application/json", input)}
	}
	spec.AddOperation(operation)
}

// listJSONFields lists the fields that a struct has in JSON, those of embedded structs included.
func listJSONFields(structType reflect.Type) (fields []reflect.StructField) {
	for _, field := range reflect.VisibleFields(structType) {
		if name, _ := validate.ParseJSONTag(field); field.IsExported() && name != "" && name != "-" {
			fields = append(fields, field)
		}
	}
	return fields
}
