package tenant

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

const (
	maxVATRates = 100

	// CodeNoVATRate rejects an order from before the policy's first VAT rate.
	CodeNoVATRate problem.Code = "no_vat_rate"
)

// Policy holds a tenant's rates, delays and timeouts. A change is not retroactive.
type Policy struct {
	CommissionBPS      money.BPS         `json:"commission_bps"`
	VATRates           []VATRate         `json:"vat_rates"`
	PayoutDelay        calendar.Duration `json:"payout_delay"`
	RefundWindow       calendar.Duration `json:"refund_window"`
	GatewayTimeout     calendar.Duration `json:"gateway_timeout"`
	HelperInviteWindow calendar.Duration `json:"helper_invite_window"`
	CODRemitWindow     calendar.Duration `json:"cod_remit_window"`
	LoyaltyBPS         money.BPS         `json:"loyalty_bps"`
	AgentFaults        []Fault           `json:"agent_faults"`
	GatewayURL         string            `json:"gateway_url,omitzero"`
	Locale             Locale            `json:"locale"`
	UpdatedBy          uuid.UUID         `json:"updated_by,omitzero" doc:"The API key behind the last change."`
}

// VATRate is in force from a date or time until the next rate's.
type VATRate struct {
	From calendar.DateOrTime `json:"from"`
	BPS  *money.BPS          `json:"bps"`
}

// NewPolicy returns the defaults, with one VAT rate for all time.
func NewPolicy(vat, commission money.BPS) Policy {
	const day = calendar.Duration(24 * time.Hour)
	return Policy{
		CommissionBPS:      commission,
		VATRates:           []VATRate{{From: "1970-01-01", BPS: &vat}},
		PayoutDelay:        day,
		RefundWindow:       7 * day,
		GatewayTimeout:     calendar.Duration(30 * time.Minute),
		HelperInviteWindow: calendar.Duration(2 * time.Hour),
		CODRemitWindow:     2 * day,
		AgentFaults:        []Fault{FaultServiceQuality, FaultNoShow, FaultOvercharge, FaultDamage, FaultCancelled},
		Locale:             English,
	}
}

// GetVATRate returns the rate in force at an instant.
func (t *Tenant) GetVATRate(instant time.Time) (money.BPS, error) {
	for _, rate := range slices.Backward(t.Policy.VATRates) {
		if !rate.From.StartTime(t.TimeZone.Location()).After(instant) {
			return *rate.BPS, nil
		}
	}
	return 0, problem.Unprocessable(CodeNoVATRate, "occurred_at", "is before the policy's first VAT rate")
}

// PolicyChange holds the parts of a policy to replace.
type PolicyChange struct {
	CommissionBPS      *money.BPS         `json:"commission_bps,omitzero"`
	VATRates           []VATRate          `json:"vat_rates,omitzero" doc:"Replaces the whole list."`
	PayoutDelay        *calendar.Duration `json:"payout_delay,omitzero"`
	RefundWindow       *calendar.Duration `json:"refund_window,omitzero"`
	GatewayTimeout     *calendar.Duration `json:"gateway_timeout,omitzero"`
	HelperInviteWindow *calendar.Duration `json:"helper_invite_window,omitzero"`
	CODRemitWindow     *calendar.Duration `json:"cod_remit_window,omitzero"`
	LoyaltyBPS         *money.BPS         `json:"loyalty_bps,omitzero"`
	AgentFaults        *[]Fault           `json:"agent_faults,omitzero"`
	GatewayURL         *string            `json:"gateway_url,omitzero" doc:"An empty string removes it."`
	Locale             *Locale            `json:"locale,omitzero"`
}

// Validate checks the lengths of the lists. The server's configuration determines which gateway URLs are allowed.
func (c PolicyChange) Validate() error {
	switch {
	case c.VATRates != nil && (len(c.VATRates) == 0 || len(c.VATRates) > maxVATRates):
		return problem.Invalid("vat_rates", "must have 1 to %d rates", maxVATRates)
	case c.AgentFaults != nil && len(*c.AgentFaults) > len(Fault("").Values()):
		return problem.Invalid("agent_faults", "must name each fault at most once")
	}
	return nil
}

// UpdatePolicy applies a change to the tenant's policy.
func (t *Tenant) UpdatePolicy(change PolicyChange, keyID uuid.UUID) error {
	policy := &t.Policy
	if change.VATRates != nil {
		rates, err := sortVATRates(change.VATRates, t.TimeZone.Location())
		if err != nil {
			return err
		}
		policy.VATRates = rates
	}
	setIfPresent(&policy.CommissionBPS, change.CommissionBPS)
	setIfPresent(&policy.PayoutDelay, change.PayoutDelay)
	setIfPresent(&policy.RefundWindow, change.RefundWindow)
	setIfPresent(&policy.GatewayTimeout, change.GatewayTimeout)
	setIfPresent(&policy.HelperInviteWindow, change.HelperInviteWindow)
	setIfPresent(&policy.CODRemitWindow, change.CODRemitWindow)
	setIfPresent(&policy.LoyaltyBPS, change.LoyaltyBPS)
	setIfPresent(&policy.AgentFaults, change.AgentFaults)
	setIfPresent(&policy.GatewayURL, change.GatewayURL)
	setIfPresent(&policy.Locale, change.Locale)
	policy.UpdatedBy = keyID
	return nil
}

func sortVATRates(rates []VATRate, zone *time.Location) ([]VATRate, error) {
	compare := func(a, b VATRate) int { return a.From.StartTime(zone).Compare(b.From.StartTime(zone)) }
	for i, rate := range rates {
		if slices.ContainsFunc(rates[:i], func(earlier VATRate) bool { return compare(earlier, rate) == 0 }) {
			return nil, problem.Invalid(fmt.Sprintf("vat_rates[%d].from", i), "is the start of another rate too")
		}
	}
	return slices.SortedFunc(slices.Values(rates), compare), nil
}

func setIfPresent[T any](current, value *T) {
	if value != nil {
		*current = *value
	}
}

// Fault is why an order is refunded. The policy says which are the agent's.
type Fault string

// The faults.
const (
	FaultServiceQuality Fault = "service_quality"
	FaultNoShow         Fault = "no_show"
	FaultOvercharge     Fault = "overcharge"
	FaultDamage         Fault = "damage"
	FaultDuplicate      Fault = "duplicate"
	FaultFraud          Fault = "fraud"
	FaultGoodwill       Fault = "goodwill"
	// FaultCancelled is for work that was not done.
	FaultCancelled Fault = "cancelled"
)

// Values lists the faults.
func (Fault) Values() []string {
	return validate.ToStrings(FaultServiceQuality, FaultNoShow, FaultOvercharge, FaultDamage, FaultDuplicate, FaultFraud, FaultGoodwill, FaultCancelled)
}

// Locale is the language of a tenant's notifications.
type Locale string

// The locales.
const (
	English    Locale = "en"
	Vietnamese Locale = "vi"
	Russian    Locale = "ru"
)

// Values lists the locales.
func (Locale) Values() []string { return validate.ToStrings(English, Vietnamese, Russian) }
