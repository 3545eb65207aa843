// Package money defines amounts, rates and currencies. All division of money goes through it.
package money

import (
	"errors"
	"strings"

	"github.com/bojanz/currency"
	"github.com/shopspring/decimal"
)

const (
	// MaxAmount is the maximum amount of one request.
	MaxAmount Minor = 10_000_000_000_000
	// FullBPS is 100%.
	FullBPS BPS = 10_000
)

var (
	errAmount   = errors.New("must not be negative or above 10,000,000,000,000")
	errRate     = errors.New("must be from 0 to 10000 basis points")
	errCurrency = errors.New("must be an ISO 4217 currency code, such as VND")
)

// Minor is an amount in a currency's smallest unit.
type Minor int64

// Validate checks an amount that a client sent.
func (m Minor) Validate() error {
	if m < 0 || m > MaxAmount {
		return errAmount
	}
	return nil
}

// MulDivFloor returns amount × part / whole, rounded down. No argument may be negative, and whole must be positive.
func MulDivFloor[N ~int64](amount Minor, part, whole N) Minor {
	quotient, _ := multiply(amount, part).QuoRem(decimal.NewFromInt(int64(whole)), 0)
	return Minor(quotient.IntPart())
}

// MulDivRound is MulDivFloor, but rounds half up.
func MulDivRound[N ~int64](amount Minor, part, whole N) Minor {
	return Minor(multiply(amount, part).DivRound(decimal.NewFromInt(int64(whole)), 0).IntPart())
}

// Allocate divides an amount in proportion to weights. The parts sum to the amount, and none exceeds its weight if
// the amount is at most the weights' sum, which must be above zero.
func Allocate(amount Minor, weights []Minor) []Minor {
	var totalWeight, cumulativeWeight, allocated Minor
	for _, weight := range weights {
		totalWeight += weight
	}
	parts := make([]Minor, len(weights))
	for i, weight := range weights {
		cumulativeWeight += weight
		parts[i] = MulDivFloor(amount, cumulativeWeight, totalWeight) - allocated
		allocated += parts[i]
	}
	return parts
}

func multiply[N ~int64](amount Minor, factor N) decimal.Decimal {
	return decimal.NewFromInt(int64(amount)).Mul(decimal.NewFromInt(int64(factor)))
}

// BPS is a rate in basis points, hundredths of a percent.
type BPS int64

// Validate checks that the rate is from 0 to 100%.
func (b BPS) Validate() error {
	if b < 0 || b > FullBPS {
		return errRate
	}
	return nil
}

// Currency is an uppercase ISO 4217 code.
type Currency string

// UnmarshalText reads a code in any letter case.
func (c *Currency) UnmarshalText(text []byte) error {
	*c = Currency(strings.ToUpper(string(text)))
	return nil
}

// Validate checks that the currency exists.
func (c Currency) Validate() error {
	if c == "" || !currency.IsValid(string(c)) {
		return errCurrency
	}
	return nil
}

// ToMajorUnits converts amount to the currency's major unit: 150 kopecks are 1.5 roubles.
func (c Currency) ToMajorUnits(amount Minor) decimal.Decimal {
	return decimal.New(int64(amount), -c.Decimals())
}

// Decimals is the number of digits after the point: 0 for VND, 2 for RUB.
func (c Currency) Decimals() int32 {
	digits, _ := currency.GetDigits(string(c))
	return int32(digits)
}

// Format returns amount in major units for display and export, such as "1.50".
func (c Currency) Format(amount Minor) string {
	return c.ToMajorUnits(amount).StringFixed(c.Decimals())
}
