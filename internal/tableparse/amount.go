package tableparse

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"github.com/reckon-ledger/reckon/internal/domain/money"
)

var (
	// amountPattern captures the sign, the unit before the number, the sign after that unit, the number and the unit after it.
	amountPattern = regexp.MustCompile(`^([-−+(]?)\pZ?([\pL\p{Sc}]{0,4})\pZ?([-−]?)([.,]?\d(?:[\d.,'’\pZ]*\d)?(?:[Ee]\+?\d\d?)?)\pZ?([\pL\p{Sc}%]{0,6}\.?)[-)]?$`)
	// informalUnits are units that are not a currency code, a currency sign or one of localUnits.
	informalUnits = []string{"%", "K", "TR", "D", "ĐỒNG", "Р", "РУБЛЕЙ", "元", "円", "원"}
)

// amountText is a number with an optional sign and unit, in a cell that is checked but not imported.
type amountText struct {
	number, unit string
	isNegative   bool
}

func parseAmountText(text string) (amountText, bool) {
	match := amountPattern.FindStringSubmatch(text)
	if match == nil {
		return amountText{}, false
	}
	parsed := amountText{number: match[4], unit: strings.ToUpper(match[2] + match[5]), isNegative: strings.ContainsAny(match[1]+match[3], "-−(")}
	return parsed, parsed.unit == "" || isAmountUnit(parsed.unit)
}

func isAmountUnit(unit string) bool {
	for _, units := range localUnits {
		if slices.Contains(units, unit) {
			return true
		}
	}
	return hasCurrencySign(unit) || slices.Contains(informalUnits, unit) || money.Currency(unit).Validate() == nil
}

func (a amountText) isZero() bool { return strings.Trim(extractDigits(a.number), "0") == "" }

// listValues returns the value under each decimal mark that the number is valid for.
func (a amountText) listValues() []decimal.Decimal {
	var values []decimal.Decimal
	for _, pattern := range []*regexp.Regexp{pointNotation, commaNotation} {
		parts := matchNotation(pattern, a.number)
		if parts == nil {
			continue
		}
		value := decimal.RequireFromString("0" + extractDigits(parts[1]) + "." + parts[2] + "0e0" + parts[3])
		if a.isNegative {
			value = value.Neg()
		}
		values = append(values, value)
	}
	return values
}
