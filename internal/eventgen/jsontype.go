package main

import (
	"fmt"
	"strings"
)

// jsonType is the keyword "type": a name alone, or a list of that name and "null".
type jsonType struct {
	Name     string
	Nullable bool
}

func (t jsonType) MarshalJSON() ([]byte, error) { //nolint:unparam // The interface fixes the signature.
	if t.Nullable {
		return fmt.Appendf(nil, `[%q,"null"]`, t.Name), nil
	}
	return fmt.Appendf(nil, "%q", t.Name), nil
}

func (t *jsonType) UnmarshalJSON(data []byte) error { //nolint:unparam // The interface fixes the signature.
	name, _, nullable := strings.Cut(string(data), ",")
	*t = jsonType{Name: strings.Trim(name, "[\" \r\n"), Nullable: nullable}
	return nil
}
