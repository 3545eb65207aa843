package tablewriter

import (
	"regexp"
	"strings"
)

// formulaStart matches the characters that start a formula, and their full-width forms.
const formulaStart = `[=+\-@＝＋－＠]`

var (
	leadingFormula = regexp.MustCompile(`^[\s\pZ\pC]*` + formulaStart)
	// signedNumber starts like a formula, but a spreadsheet parses it as a constant.
	signedNumber = regexp.MustCompile(`^[+-]\d+(?:\.\d+)?$`)
	// innerFormula would start a cell in a spreadsheet that splits at semicolons, and so disregards the quotes.
	innerFormula = regexp.MustCompile(`([;\t\r\n][\s"]*)(` + formulaStart + `)`)
)

// escapeFormulas inserts an apostrophe before each part of text that a spreadsheet would evaluate as a formula.
func escapeFormulas(text string) string {
	if strings.ContainsAny(text, ";\t\r\n") {
		text = innerFormula.ReplaceAllString(text, "$1'$2")
	}
	if leadingFormula.MatchString(text) && !signedNumber.MatchString(text) {
		return "'" + text
	}
	return text
}
