package tableparse_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/tableparse"
)

func TestRepeatedOrderID(t *testing.T) {
	t.Parallel()
	t.Run("EqualValuesAreDuplicate", func(t *testing.T) {
		t.Parallel()
		rows, err := readRows(t, cleanFile+strings.NewReplacer("1250000", "1 250 000", "2026-12-03", "2026-12-02T17:00Z").Replace(firstLine), tableparse.Options{}, saigon)
		require.NoError(t, err)
		assert.Equal(t, tableparse.Row{Line: 4, Request: cleanRequests[0], IsDuplicate: true}, rows[2])
	})
	for name, file := range map[string]string{
		"DifferentGatewayRef": cleanFile + strings.Replace(firstLine, "pay-1", "pay-2", 1),
		"DifferentCommission": cleanFile + strings.Replace(firstLine, ",0,", ",,", 1),
		"DifferentTime":       cleanFile + strings.Replace(firstLine, "12-03", "12-03 10:00", 1),
		"FirstLineRejected":   replaceInCleanFile("o1,gateway", "o1,card") + firstLine,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rows, err := readRows(t, file, tableparse.Options{}, saigon)
			require.NoError(t, err)
			require.NotNil(t, rows[2].Problem)
			assert.Contains(t, rows[2].Problem.Detail, `order_id "o1" is also on line 2 with different values`)
		})
	}
}
