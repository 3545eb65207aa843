package importer_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/reckon-ledger/reckon/internal/apitest"
	"github.com/reckon-ledger/reckon/internal/importer"
)

const capturedOrder = "o1,gateway,108000,VND,c1,a1,r1,2024-02-01\n"

func TestTotalsByStatus(t *testing.T) {
	t.Parallel()
	const file = header + capturedOrder + capturedOrder +
		"o2,gateway,20000,VND,c1,a1,,2024-02-01\n" +
		"o3,cod,3000,VND,c1,a1,,2024-02-01\n"

	t.Run("Text", func(t *testing.T) {
		t.Parallel()
		c := apitest.Start(t).Tenant()
		report, err := runImport(t, importer.Importer{Client: c.Client}, file)
		require.NoError(t, err)
		assert.Equal(t, "3 created, 1 already there, 0 refused.\nTotal booked: 108000 VND\nTotal waiting for a gateway or cash: 23000 VND\n", report)
		assert.EqualValues(t, 108_000, c.Balance("cash_gateway", ""))
	})
	for name, isDryRun := range map[string]bool{"JSON": false, "JSONDryRun": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var output strings.Builder
			job := importer.Importer{Client: apitest.Start(t).Tenant().Client, DryRun: isDryRun, Report: importer.NewJSONReport(&output)}
			require.NoError(t, job.Run(t.Context(), strings.NewReader(file)))
			assert.JSONEq(t, `{"repeated": 1, "totals": {"VND": "131000"}, "booked_totals": {"VND": "108000"}, "waiting_totals": {"VND": "23000"}}`,
				gjson.Get(output.String(), "summary.{repeated,totals,booked_totals,waiting_totals}").Raw)
		})
	}
}

func TestRejectedFileBooksNothing(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	for expectedError, file := range map[string]string{
		`column "status" is not imported`:     "status," + header + "refunded," + capturedOrder,
		`line 3: the totals row has "216000"`: header + capturedOrder + "Total,,216000,,,,,\n",
	} {
		_, err := runImport(t, importer.Importer{Client: c.Client}, file)
		require.ErrorContains(t, err, expectedError)
	}
	c.Get("/settlements").Has(apitest.J{"items.#": 0})
}

func TestRepeatedOrderIDWithNewGatewayRefIsNotSent(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	report, err := runImport(t, importer.Importer{Client: c.Client}, header+capturedOrder+strings.Replace(capturedOrder, "r1", "r2", 1))
	require.ErrorIs(t, err, importer.ErrLinesRejected)
	assert.Contains(t, report, `line 3 (o1) refused: order_id "o1" is also on line 2 with different values`)
	assert.EqualValues(t, 108_000, c.Balance("cash_gateway", ""))
}

func TestCaptureForVoidedOrderIsReportedAsUnapplied(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	steps := []apitest.J{{"order_step_id": "s1", "weight_bps": 10_000, "commission_bps": 1000}}
	c.Post("/orders/o1/steps", apitest.J{"currency": "VND", "amount_minor": 108_000, "steps": steps}).Is(201)
	c.Post("/orders/o1/void", nil).Is(200)

	report, err := runImport(t, importer.Importer{Client: c.Client}, header+strings.Replace(capturedOrder, "a1", "", 1))
	require.NoError(t, err)
	assert.Equal(t, `line 2 (o1) unapplied: gateway_ref "r1" did not settle the order, and was credited to the customer's wallet
1 created, 0 already there, 0 refused.
Total voided: 108000 VND
`, report)
}
