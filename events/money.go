package events

import "github.com/shopspring/decimal"

const minDecimals = 2

// Money is an amount as C# services read it.
type Money struct {
	// In major units, with two decimals, or more if the currency has more.
	Value MajorUnits `json:"Value"`
	// The ISO 4217 numeric code.
	CurrencyID       int              `json:"CurrencyId"`
	CurrencySnapshot CurrencySnapshot `json:"CurrencySnapshot"`
}

// CurrencySnapshot describes a currency as it was when the event was written.
type CurrencySnapshot struct {
	Code     string `json:"Code"`
	Name     string `json:"Name"`
	Symbol   string `json:"Symbol"`
	Decimals int32  `json:"Decimals"`
}

// NewMoney converts an amount in the currency's minor unit.
func NewMoney(minor int64, currencyID int, currency CurrencySnapshot) Money {
	return Money{
		Value:            MajorUnits{decimal.New(minor, -currency.Decimals)},
		CurrencyID:       currencyID,
		CurrencySnapshot: currency,
	}
}

// Minor is the amount in the currency's minor unit.
func (m Money) Minor() int64 { return m.Value.Shift(m.CurrencySnapshot.Decimals).IntPart() }

// MajorUnits is an exact amount that is a number in JSON, where a plain decimal would be a string.
type MajorUnits struct{ decimal.Decimal }

// MarshalJSON writes at least two decimals.
func (m MajorUnits) MarshalJSON() ([]byte, error) {
	return []byte(m.StringFixed(max(minDecimals, -m.Exponent()))), nil
}
