package tablewriter_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCSVEscapesFormulas(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"=1+1", "+A1", "-a1", "-1-2", "-1+cmd|x", "@SUM(A1)", " =1", "\u00a0=1", "\ufeff=1", "＝1"} {
		assert.Equal(t, "'"+text, roundTripText(t, text))
	}
}

func TestCSVPreservesTextThatIsNotAFormula(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"1001", "007", "12345678901234567890", "1.10", "1e5", "-1", "-007", "+84", "1-2", "12:30", "2027-01-02",
		"MAR1", "TRUE", ".5", "_a", ":a", "'quoted", `"quoted"`, "(5)", "#N/A", "$5",
	} {
		assert.Equal(t, text, roundTripText(t, text))
	}
}
