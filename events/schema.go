package events

import "embed"

//go:generate go run ../internal/eventgen -root ..

//go:embed schemas/*.json
var files embed.FS

// Schema is the payload's JSON Schema (draft 7). It is nil for an event outside the registry.
func (d Definition) Schema() []byte {
	schema, _ := files.ReadFile("schemas/" + string(d.Name) + ".json")
	return schema
}
