package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAShortRunLosesNothing(t *testing.T) {
	t.Parallel()
	const reckon = "../bin/reckon"
	require.FileExists(t, reckon, "run make build")
	require.NoError(t, torture(t.Context(), options{Reckon: reckon, Seed: 1, Operations: 5000, Faults: 25}, t.Output()))
}
