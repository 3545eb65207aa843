package tablewriter

import (
	"bufio"
	"io"
	"strings"
)

// NewCSVWriter returns a Writer of RFC 4180 CSV. It buffers its output: end with Flush.
func NewCSVWriter(out io.Writer) *Writer { return &Writer{encoder: csvEncoder{bufio.NewWriter(out)}} }

type csvEncoder struct{ out *bufio.Writer }

// writeRow, unlike encoding/csv, quotes semicolons and tabs, at which spreadsheets split too.
func (e csvEncoder) writeRow(cells []Cell) error {
	line := e.out.AvailableBuffer()
	for i, cell := range cells {
		if i > 0 {
			line = append(line, ',')
		}
		text := cell.text
		if cell.kind == userTextCell {
			text = escapeFormulas(text)
		}
		if strings.ContainsAny(text, ",;\"\t\r\n") {
			text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
		}
		line = append(line, text...)
	}
	_, err := e.out.Write(append(line, '\r', '\n'))
	return err
}

func (e csvEncoder) flush() error { return e.out.Flush() }

func (csvEncoder) close() error { return nil }
