package tableparse

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/bojanz/currency"

	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// DecimalMark is the decimal separator. The other mark is the thousands separator.
type DecimalMark string

// The decimal marks.
const (
	Point DecimalMark = "point"
	Comma DecimalMark = "comma"
)

var (
	// The capture groups of each notation are the integer part, the fraction and the exponent.
	pointNotation = compileNotation(`\.`, `,`)
	commaNotation = compileNotation(`,`, `\.`)
	// localUnits are spellings that the currency's English symbol doesn't cover, longest first.
	localUnits    = map[money.Currency][]string{"VND": {"VNĐ", "Đ"}, "RUB": {"₽", "РУБ.", "РУБ", "Р."}}
	englishLocale = currency.NewLocale("en")
)

func compileNotation(mark, group string) *regexp.Regexp {
	return regexp.MustCompile(`^\+?(\d*|[1-9]\d{0,2}(?:(?:` + group + `\d{3})+|(?:[\pZ'’]\d{3})+))(?:` + mark + `(\d+))?(?:[Ee]\+?(\d\d?))?$`)
}

// matchNotation returns the submatches of pattern, or nil. Scientific notation has no grouping, so the mark in 2.025E+01 is decimal.
func matchNotation(pattern *regexp.Regexp, text string) []string {
	parts := pattern.FindStringSubmatch(text)
	if parts != nil && parts[3] != "" && extractDigits(parts[1]) != parts[1] {
		return nil
	}
	return parts
}

// numberParser parses the numbers of one file.
type numberParser struct {
	configured DecimalMark
	inference  formatInference[DecimalMark]
}

// parseNumber returns the value of text multiplied by 10^decimals.
func (n *numberParser) parseNumber(text string, decimals int) (int64, *problem.Problem) {
	if text != "" && extractDigits(text) == text {
		return scaleToInteger(text, "", "", decimals)
	}
	asPoint, asComma := matchNotation(pointNotation, text), matchNotation(commaNotation, text)
	mark, parts := Point, asPoint
	switch hasMark := strings.ContainsAny(text, ".,"); {
	case strings.IndexAny(text, "-−(") == 0:
		return 0, newRowError("must be a number that is not negative")
	case hasCurrencySign(text):
		return 0, newRowError("has a currency sign that doesn't fit this column and the row's currency")
	case asPoint == nil && asComma == nil || parts != nil && parts[1]+parts[2] == "":
		return 0, newRowError("is not a number such as 1234.50 or 1 234,50")
	case !hasMark:
	case asPoint == nil || asComma == nil:
		if asPoint == nil {
			mark, parts = Comma, asComma
		}
		if n.configured != "" && n.configured != mark {
			return 0, newAmbiguityError("doesn't fit --decimal %s", n.configured)
		}
		n.inference.observeValue(mark, text)
	default:
		if mark = n.resolveDecimalMark(text, decimals); mark == "" {
			return 0, newAmbiguityError("may have a decimal mark or a thousands mark; pass --decimal point or --decimal comma to say which is decimal")
		}
		if mark == Comma {
			parts = asComma
		}
	}
	return scaleToInteger(extractDigits(parts[1]), parts[2], parts[3], decimals)
}

// resolveDecimalMark chooses the decimal mark for an ambiguous number such as 1.234. The inferred mark applies only if
// it makes the separator a thousands separator and decimals < 3: 12.50 must not turn 150.000 VND into 150.
func (n *numberParser) resolveDecimalMark(text string, decimals int) DecimalMark {
	n.inference.isNeeded = true
	groups := n.inference.inferred == Comma && strings.Contains(text, ".") || n.inference.inferred == Point && strings.Contains(text, ",")
	if n.configured == "" && groups && decimals < 3 {
		return n.inference.inferred
	}
	return n.configured
}

func scaleToInteger(whole, fraction, exponent string, decimals int) (int64, *problem.Problem) {
	scaleDigits := decimals
	if exponent != "" {
		shift, _ := strconv.Atoi(exponent) // the pattern allows one or two digits
		if scaleDigits += shift; len(fraction) < scaleDigits {
			return 0, newRowError("may have been rounded by a spreadsheet; save the column with all its digits")
		}
	}
	switch fraction = strings.TrimRight(fraction, "0"); {
	case len(fraction) > scaleDigits && decimals == 0:
		return 0, newRowError("must be a whole number")
	case len(fraction) > scaleDigits:
		return 0, newRowError("has more than the currency's %d decimals", decimals)
	}
	value, err := strconv.ParseInt("0"+whole+fraction+strings.Repeat("0", scaleDigits-len(fraction)), 10, 64)
	if err != nil {
		return 0, newRowError("is too large")
	}
	return value, nil
}

func hasCurrencySign(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
}

func extractDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, text)
}

// trimCurrencyUnit removes a leading or trailing unit of the currency code from text. Any other unit remains, and is
// rejected later.
func trimCurrencyUnit(text string, code money.Currency) string {
	symbol, _ := currency.GetSymbol(string(code), englishLocale)
	upper := strings.ToUpper(text)
	for _, unit := range append([]string{string(code), symbol}, localUnits[code]...) {
		for _, cut := range []func(string, string) (string, bool){strings.CutPrefix, strings.CutSuffix} {
			if number, found := cut(upper, unit); found {
				return strings.TrimFunc(number, isInvisible)
			}
		}
	}
	return text
}
