package modeltest

import (
	"maps"
	"slices"
	"time"
)

const (
	idempotencyKeyHeader = "Idempotency-Key"

	noKey   = "no key"
	sameKey = "same key"
	newKey  = "new key"

	sameBody     = "same body"
	restamped    = "occurred_at on the same day"
	changedDay   = "occurred_at on another day"
	changedField = "changed field"
)

// retry is one way to send a request again.
type retry struct {
	*request
	keyMode, bodyMode string
}

// getCase separates the kinds of request that have retry rules of their own.
func (r retry) getCase() string {
	switch {
	case r.status >= 400:
		return "rejected command"
	case r.isReplayOnly:
		return formatCase(r.route, r.bodyMode)
	case r.idField != "":
		return formatCase("creation", r.bodyMode)
	case r.route == "remittance":
		return formatCase(r.route, r.keyMode, r.bodyMode)
	default:
		return formatCase("command", r.keyMode, r.bodyMode)
	}
}

func (m *model) listRetries(r *request) (retries []retry) {
	keyModes, bodyModes := []string{noKey, newKey}, []string{sameBody}
	if r.isReplayOnly || r.status >= 400 {
		keyModes = nil
	}
	if r.idempotencyKey != "" {
		keyModes = append(keyModes, sameKey)
	}
	if r.status < 400 && r.changes != nil {
		bodyModes = append(bodyModes, changedField)
	}
	if r.status < 400 && r.idField == "" && !r.effectiveAt.IsZero() && formatDay(r.effectiveAt) < formatDay(m.now) {
		bodyModes = append(bodyModes, changedDay)
		if r.body["occurred_at"] != nil {
			bodyModes = append(bodyModes, restamped)
		}
	}
	for _, keyMode := range keyModes {
		for _, bodyMode := range bodyModes {
			retries = append(retries, retry{r, keyMode, bodyMode})
		}
	}
	return retries
}

// buildRetryBody returns the body of r, and the field in which that differs from the applied request, if any.
func (s *simulation) buildRetryBody(r retry) (body J, differingField string) {
	body = maps.Clone(r.body)
	switch r.bodyMode {
	case changedField:
		differingField = chooseOne(s, slices.Sorted(maps.Keys(r.changes)))
		body[differingField] = r.changes[differingField]
	case changedDay:
		body["occurred_at"], differingField = truncateToDay(s.now).Format(time.RFC3339), "occurred_at"
	case restamped:
		reported, _ := body["occurred_at"].(string)
		body["occurred_at"] = reported[:len("2006-01-02T15:")] + "00:01+07:00"
		if r.route == "remittance" {
			differingField = "occurred_at"
		}
	}
	return body, differingField
}

// retryRequest requires a replay, a duplicate, or a 409 that names a field. None of them changes the model.
func (s *simulation) retryRequest() {
	var retries []retry
	for _, r := range s.retryable {
		retries = append(retries, s.listRetries(r)...)
	}
	if len(retries) == 0 {
		return
	}
	if s.hasChance(2) { // rare routes would otherwise seldom be retried
		route := chooseByCase(s, "retry", retries, func(r retry) string { return r.route }).route
		retries = filter(retries, func(r retry) bool { return r.route == route })
	}
	r := chooseByCase(s, "retry", retries, retry.getCase)
	s.countCase("retry", r.getCase())
	s.countCase("retry", r.route)

	body, conflictField := s.buildRetryBody(r)
	key := map[string]string{sameKey: r.idempotencyKey, newKey: s.generateID("key")}[r.keyMode]
	switch {
	case conflictField == "amount_minor" && body["gateway_ref"] != nil && (r.path == "/settlements" || r.path == "/topups"): // it contradicts the booked capture
	case conflictField != "" && r.idField != "":
		conflictField = r.idField
	case conflictField != "" && r.keyMode == sameKey, conflictField == "" && r.keyMode == newKey && r.route == "remittance":
		conflictField = idempotencyKeyHeader
	}
	switch {
	case conflictField != "":
		s.postWithKey(409, r.path, body, key).Has(J{"field": conflictField})
	case r.status >= 400:
		s.postWithKey(r.status, r.path, body, key)
	default:
		s.postWithKey(200, r.path, body, key)
	}
}
