package tableparse_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"

	"github.com/reckon-ledger/reckon/internal/tableparse"
)

func TestEncoding(t *testing.T) {
	t.Parallel()
	utf8File := replaceInCleanFile("1499.50", "1499.50 руб.") + "Итого,,1251499.50\n"
	windows1251File, err := charmap.Windows1251.NewEncoder().String(utf8File)
	require.NoError(t, err)

	for name, file := range map[string]string{"Windows1251": windows1251File, "ByteOrderMarkOverridesFlag": "\ufeff" + utf8File} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, cleanRequests, readRequests(t, file, tableparse.Options{Encoding: "CP1251"}))
		})
	}
	t.Run("InvalidUTF8", func(t *testing.T) {
		t.Parallel()
		for _, encoding := range []string{"", "utf-8"} {
			_, err := readRows(t, windows1251File, tableparse.Options{Encoding: encoding}, saigon)
			require.ErrorContains(t, err, "line 3 is not valid UTF-8")
			assert.Equal(t, 1, strings.Count(err.Error(), "--encoding windows-1251"))
		}
	})
	t.Run("UnknownName", func(t *testing.T) {
		t.Parallel()
		_, err := readRows(t, cleanFile, tableparse.Options{Encoding: "ansi"}, saigon)
		require.ErrorContains(t, err, `--encoding "ansi" is unknown`)
	})
}
