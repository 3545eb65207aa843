package main

import (
	"cmp"
	"fmt"
	"strings"
)

// row is one field in the catalogue.
type row struct{ Path, Type, Notes string }

// Rows lists an object's fields, each followed by those nested in it.
func (s *schema) Rows() []row { return s.buildRows("") }

func (s *schema) buildRows(prefix string) []row {
	var rows []row
	for _, name := range s.propertyOrder {
		field := s.Properties[name]
		kind := field.describeType()
		if !s.isRequired(name) {
			kind += ", optional"
		} else if field.Type.Nullable {
			kind += " or null"
		}
		rows = append(rows, row{Path: prefix + name, Type: kind, Notes: field.Description})
		rows = append(rows, field.buildRows(prefix+name+".")...)
		if field.Items != nil {
			rows = append(rows, field.Items.buildRows(prefix+name+"[].")...)
		}
	}
	return rows
}

func (s *schema) describeType() string {
	switch {
	case s.Enum != nil:
		return "`" + strings.Join(s.Enum, "`, `") + "`"
	case s.Pattern == idPattern:
		return "id"
	case s.Minimum != nil && s.Maximum != nil:
		return fmt.Sprintf("%s, %d to %d", s.Type.Name, *s.Minimum, *s.Maximum)
	case s.MaxLength != nil:
		return fmt.Sprintf("string of up to %d characters", *s.MaxLength)
	default:
		return cmp.Or(s.Format, s.Type.Name)
	}
}

// Anchor returns the link to the event's heading.
func (e event) Anchor() string { return "#" + strings.ToLower(string(e.Name)) }
