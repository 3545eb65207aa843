package client_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

// The examples need a server, so this test runs them and they have no output comments.
func TestExamples(t *testing.T) {
	tenant := apitest.Start(t).Tenant()
	t.Setenv("RECKON_URL", tenant.URL)
	t.Setenv("RECKON_API_KEY", tenant.APIKey)
	output, err := os.Create(filepath.Join(t.TempDir(), "output"))
	require.NoError(t, err)
	defer output.Close()

	stdout := os.Stdout
	os.Stdout = output
	Example()
	ExampleProblem()
	ExampleClient_AllSettlements()
	os.Stdout = stdout

	printed, err := os.ReadFile(output.Name())
	require.NoError(t, err)
	assert.Equal(t, "settled 8000 15000 85000\n422 invalid_field amount_minor\nexample-1 settled\n", string(printed))
}
