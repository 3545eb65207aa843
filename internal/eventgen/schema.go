package main

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/events"
)

const (
	draft7    = "http://json-schema.org/draft-07/schema#" // the draft that AsyncAPI builds on
	idPattern = "^[A-Za-z0-9._:-]{1,64}$"
)

// schema is the subset of JSON Schema that events use. Objects allow additional properties, so that fields can be added.
type schema struct {
	Dialect     string             `json:"$schema,omitzero"`
	Title       string             `json:"title,omitzero"`
	Description string             `json:"description,omitzero"`
	Type        jsonType           `json:"type"`
	Format      string             `json:"format,omitzero"`
	Pattern     string             `json:"pattern,omitzero"`
	Enum        []string           `json:"enum,omitzero"`
	Minimum     *int64             `json:"minimum,omitzero"`
	Maximum     *int64             `json:"maximum,omitzero"`
	MinLength   *int64             `json:"minLength,omitzero"`
	MaxLength   *int64             `json:"maxLength,omitzero"`
	Items       *schema            `json:"items,omitzero"`
	Required    []string           `json:"required,omitzero"`
	Properties  map[string]*schema `json:"properties,omitzero"`

	propertyOrder []string // property names in declaration order
}

// schemaOverrides holds the types whose JSON encoding differs from their Go structure.
var schemaOverrides = map[reflect.Type]schema{
	reflect.TypeFor[time.Time]():              {Type: jsonType{Name: "string"}, Format: "date-time"},
	reflect.TypeFor[uuid.UUID]():              {Type: jsonType{Name: "string"}, Format: "uuid"},
	reflect.TypeFor[events.MajorUnits]():      {Type: jsonType{Name: "number"}},
	reflect.TypeOf(events.Envelope{}.Payload): {Type: jsonType{Name: "object"}},
	// Not enums, so that an old copy of the envelope's schema accepts a new event.
	reflect.TypeFor[events.Name]():     {Type: jsonType{Name: "string"}},
	reflect.TypeFor[events.Producer](): {Type: jsonType{Name: "string"}},
}

func (src source) buildRootSchema(t reflect.Type) (*schema, error) {
	s, err := src.buildSchema(t)
	if err != nil {
		return nil, err
	}
	s.Dialect, s.Title, s.Description = draft7, t.Name(), src.comments[t.Name()]
	return s, nil
}

func (src source) buildSchema(t reflect.Type) (*schema, error) {
	if s, ok := schemaOverrides[t]; ok {
		return &s, nil
	}
	switch t.Kind() {
	case reflect.String:
		return &schema{Type: jsonType{Name: "string"}, Enum: src.constants[t.Name()]}, nil
	case reflect.Int, reflect.Int32, reflect.Int64:
		return &schema{Type: jsonType{Name: "integer"}}, nil
	case reflect.Bool:
		return &schema{Type: jsonType{Name: "boolean"}}, nil
	case reflect.Pointer:
		return src.buildSchema(t.Elem())
	case reflect.Slice:
		items, err := src.buildSchema(t.Elem())
		return &schema{Type: jsonType{Name: "array"}, Items: items}, err
	case reflect.Struct:
		return src.buildObjectSchema(t)
	default:
		return nil, fmt.Errorf("an event can't hold a %s", t)
	}
}

func (src source) buildObjectSchema(t reflect.Type) (*schema, error) {
	object := &schema{Type: jsonType{Name: "object"}, Properties: map[string]*schema{}}
	for field := range t.Fields() {
		property, err := src.buildSchema(field.Type)
		if err == nil {
			err = property.applyConstraints(field.Tag)
		}
		if err != nil {
			return nil, fmt.Errorf("%s.%s: %w", t.Name(), field.Name, err)
		}
		name, optional := strings.CutSuffix(field.Tag.Get("json"), ",omitzero")
		if name == "" || strings.Contains(name, ",") {
			return nil, fmt.Errorf("%s.%s: the json tag must be a name, with no option but omitzero", t.Name(), field.Name)
		}
		// Many serialisers write null for a field that they have no value for.
		property.Type.Nullable = optional || field.Type.Kind() == reflect.Pointer
		if property.Type.Nullable && property.Enum != nil {
			return nil, fmt.Errorf("%s.%s: an enum must always have a value", t.Name(), field.Name)
		}
		property.Description = src.getFieldComment(t.Name(), field.Name)
		object.Properties[name] = property
		object.propertyOrder = append(object.propertyOrder, name)
		if !optional {
			object.Required = append(object.Required, name)
		}
	}
	return object, nil
}

// applyConstraints applies the struct tags named after JSON Schema keywords. The format "id" is a Reckon extension.
func (s *schema) applyConstraints(tag reflect.StructTag) error {
	s.Pattern = tag.Get("pattern")
	if format := tag.Get("format"); format == "id" {
		s.Pattern = idPattern
	} else if format != "" {
		s.Format = format
	}
	if values, ok := tag.Lookup("enum"); ok {
		s.Enum = strings.Split(values, ",")
	}
	for keyword, bound := range map[string]**int64{
		"minimum": &s.Minimum, "maximum": &s.Maximum, "minLength": &s.MinLength, "maxLength": &s.MaxLength,
	} {
		if text, ok := tag.Lookup(keyword); ok {
			value, err := strconv.ParseInt(text, 10, 64)
			if err != nil {
				return fmt.Errorf("%s: %w", keyword, err)
			}
			*bound = &value
		}
	}
	return nil
}

func (s *schema) isRequired(name string) bool { return slices.Contains(s.Required, name) }
