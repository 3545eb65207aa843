package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/events"
)

// violations collects the changes that would break a service written against an older contract.
type violations []string

func findBreakingChanges(old, next contract) violations {
	var v violations
	v.compareSchemas("Envelope", old.Envelope, next.Envelope, false)
	for _, before := range old.Events {
		name, after := string(before.Name), next.findEvent(before.Name)
		if v.addIf(after == nil, name, "removed") {
			continue
		}
		v.addIf(getMajorVersion(after.Version) != getMajorVersion(before.Version), name, "major version changed")
		v.addIf(after.Producer != before.Producer, name, "producer changed")
		v.addIf(after.Key != before.Key, name, "ordering key changed")
		v.addIf(after.AggregateType != before.AggregateType, name, "aggregate type changed")
		v.addIf(before.Inbound && !after.Inbound, name, "no longer accepted")
		v.addIf(!before.Restricted && after.Restricted, name, "newly restricted")
		v.addIf(!containsAll(after.Topics, before.Topics), name, "left a topic")
		v.compareSchemas(name, before.Payload, after.Payload, before.Inbound)
	}
	return v
}

// compareSchemas checks compatibility for readers of a value and, if inbound is set, for its writers too.
func (v *violations) compareSchemas(path string, before, after *schema, inbound bool) {
	if v.addIf(after == nil, path, "removed") ||
		v.addIf(after.Type != before.Type || after.Format != before.Format || (after.Enum == nil) != (before.Enum == nil), path, "type changed") {
		return
	}
	v.addIf(!containsAll(after.Enum, before.Enum), path, "lost an enum value")
	v.addIf(inbound && isNarrowed(before, after), path, "accepts less")
	if before.Items != nil {
		v.compareSchemas(path+"[]", before.Items, after.Items, inbound)
	}
	for name, property := range before.Properties {
		v.compareSchemas(path+"."+name, property, after.Properties[name], inbound)
		v.addIf(after.Properties[name] != nil && before.isRequired(name) && !after.isRequired(name), path+"."+name, "became optional")
	}
	for _, name := range after.Required {
		v.addIf(inbound && !before.isRequired(name), path+"."+name, "became required")
	}
}

func (v *violations) addIf(condition bool, path, reason string) bool {
	if condition {
		*v = append(*v, fmt.Sprintf("%s: %s", path, reason))
	}
	return condition
}

func isNarrowed(before, after *schema) bool {
	raised := func(before, after *int64) bool { return after != nil && (before == nil || *after > *before) }
	lowered := func(before, after *int64) bool { return after != nil && (before == nil || *after < *before) }
	return (after.Pattern != "" && after.Pattern != before.Pattern) ||
		raised(before.Minimum, after.Minimum) || raised(before.MinLength, after.MinLength) ||
		lowered(before.Maximum, after.Maximum) || lowered(before.MaxLength, after.MaxLength)
}

func containsAll[T comparable](set, members []T) bool {
	return !slices.ContainsFunc(members, func(member T) bool { return !slices.Contains(set, member) })
}

func getMajorVersion(version string) string {
	number, _, _ := strings.Cut(version, ".")
	return number
}

func (c contract) findEvent(name events.Name) *event {
	if i := slices.IndexFunc(c.Events, func(e event) bool { return e.Name == name }); i >= 0 {
		return &c.Events[i]
	}
	return nil
}

func loadBaseline(t *testing.T) contract {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(repositoryRoot, baselinePath))
	require.NoError(t, err)
	var frozen contract
	require.NoError(t, json.Unmarshal(content, &frozen))
	require.NotEmpty(t, frozen.Events)
	return frozen
}

func TestContractIsCompatibleWithBaseline(t *testing.T) {
	t.Parallel()
	assert.Empty(t, findBreakingChanges(loadBaseline(t), loadCurrentContract(t)), "a breaking change needs a new event, published beside the old one")
}

func TestCheckerDetectsBreakingChanges(t *testing.T) {
	t.Parallel()
	for expected, change := range map[string]func(e *event){
		"StepEarningsCalculated: removed":                func(e *event) { e.Name += "V2" },
		"StepEarningsCalculated: major version changed":  func(e *event) { e.Version = "2.0" },
		"StepEarningsCalculated: producer changed":       func(e *event) { e.Producer = events.ProducerOrder },
		"StepEarningsCalculated: ordering key changed":   func(e *event) { e.Key = events.KeyOrder },
		"StepEarningsCalculated: aggregate type changed": func(e *event) { e.AggregateType = "order" },
		"StepEarningsCalculated: newly restricted":       func(e *event) { e.Restricted = true },
		"StepEarningsCalculated: left a topic":           func(e *event) { e.Topics[0] = "other" },

		"StepEarningsCalculated.currency: removed":              func(e *event) { delete(e.Payload.Properties, "currency") },
		"StepEarningsCalculated.currency: type changed":         func(e *event) { e.Payload.Properties["currency"].Type.Name = "integer" },
		"StepEarningsCalculated.order_id: type changed":         func(e *event) { e.Payload.Properties["order_id"].Type.Nullable = true },
		"StepEarningsCalculated.calculated_at: type changed":    func(e *event) { e.Payload.Properties["calculated_at"].Format = "date" },
		"StepEarningsCalculated.order_step_id: became optional": func(e *event) { e.Payload.Required = e.Payload.Required[1:] },
		"StepEarningsCalculated.agents[].role: lost an enum value": func(e *event) {
			e.Payload.Properties["agents"].Items.Properties["role"].Enum = []string{"lead"}
		},

		"RatingCreated: no longer accepted":      func(e *event) { e.Inbound = false },
		"RatingCreated.comment: became required": func(e *event) { e.Payload.Required = append(e.Payload.Required, "comment") },
		"RatingCreated.comment: accepts less":    func(e *event) { e.Payload.Properties["comment"].MaxLength = new(int64(9)) },
		"RatingCreated.score: accepts less":      func(e *event) { *e.Payload.Properties["score"].Minimum++ },
		"RatingCreated.agent_id: accepts less":   func(e *event) { e.Payload.Properties["agent_id"].Pattern = "^a$" },
	} {
		next := loadBaseline(t)
		change(next.findEvent(events.Name(expected[:strings.IndexAny(expected, ".:")])))
		assert.Equal(t, violations{expected}, findBreakingChanges(loadBaseline(t), next))
	}

	next := loadBaseline(t)
	delete(next.Envelope.Properties, "sequence")
	assert.Equal(t, violations{"Envelope.sequence: removed"}, findBreakingChanges(loadBaseline(t), next))
}

func TestCheckerAllowsAdditions(t *testing.T) {
	t.Parallel()
	next := loadBaseline(t)
	next.Events = append(next.Events, event{Name: "SomethingNew"})
	outbound, inbound := next.findEvent(events.NameRefundSettled), next.findEvent(events.NameRatingCreated)
	outbound.Version = "1.1"
	outbound.Payload.Properties["note"] = &schema{Type: jsonType{Name: "string"}}
	outbound.Payload.Required = append(outbound.Payload.Required, "note")
	outbound.Payload.Properties["fault"].Enum = append(outbound.Payload.Properties["fault"].Enum, "weather")
	inbound.Payload.Properties["note"] = &schema{Type: jsonType{Name: "string"}}
	*inbound.Payload.Properties["score"].Maximum++
	assert.Empty(t, findBreakingChanges(loadBaseline(t), next))
}
