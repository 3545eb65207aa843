package apitest

import (
	"encoding/json"
	"strings"
)

// normalizeJSON gives values the types that they have after a trip through JSON, with numbers kept exact.
func normalizeJSON(values J) map[string]any {
	encoded, err := json.Marshal(values)
	if err != nil {
		panic(err)
	}
	decoder := json.NewDecoder(strings.NewReader(string(encoded)))
	decoder.UseNumber()
	var decoded map[string]any
	if err := decoder.Decode(&decoded); err != nil {
		panic(err)
	}
	return decoded
}

// pick returns the answer's values at the paths that are wanted.
func (a Response) pick(want J) map[string]any {
	picked := J{}
	for path := range want {
		if picked[path] = nil; a.Get(path).Exists() {
			picked[path] = json.RawMessage(a.Get(path).Raw)
		}
	}
	return normalizeJSON(picked)
}
