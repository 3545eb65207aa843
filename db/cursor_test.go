package db

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/domain/ledger"
)

func FuzzJournalCursor(f *testing.F) {
	f.Add("1798761600000000_0b6f4c1e-6d0a-4a53-9a55-3f1f3c1d7e21")
	f.Fuzz(func(t *testing.T, cursor string) {
		effectiveAt, id, err := parseJournalCursor(cursor)
		if err != nil {
			require.ErrorIs(t, err, errInvalidCursor)
			return
		}
		parsedAt, parsedID, err := parseJournalCursor(formatJournalCursor(&ledger.Entry{EffectiveAt: effectiveAt, JournalEntryID: id}))
		require.NoError(t, err)
		require.True(t, parsedAt.Equal(effectiveAt) && parsedID == id && !effectiveAt.After(maxTime))
	})
}
