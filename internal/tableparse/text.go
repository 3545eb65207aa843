package tableparse

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// maxRowBytes limits a row's size, and so the memory that an unclosed quote can consume.
const maxRowBytes = 256 << 10

var (
	errLongRow = errors.New("the row is longer than 256 KiB; is a quote left open, or is this not a CSV file?")
	errBinary  = errors.New("the file is not text; save it as .xlsx or as CSV in UTF-8, or pass --encoding utf-16le if it is UTF-16 without a byte-order mark")
	// textFormula matches ="007", which some programs write to preserve leading zeros. Its bare quotes are invalid CSV.
	textFormula = regexp.MustCompile(`(^|[,;\t|])(?:="([\w.:-]+)"|"=""([\w.:-]+)""")`)
)

// createNormalizedCopy copies source to a temporary file as UTF-8 with LF line endings. The copy can be read twice, and
// can't change between reads.
func createNormalizedCopy(source io.Reader, encodingName string) (*os.File, error) {
	decoder, err := newDecoder(encodingName)
	if err != nil {
		return nil, err
	}
	copied, err := os.CreateTemp("", "reckon-import-")
	if err != nil {
		return nil, fmt.Errorf("copy the file: %w", err)
	}
	if err := errors.Join(os.Remove(copied.Name()), copyLines(copied, transform.NewReader(source, textunicode.BOMOverride(decoder)))); err != nil {
		_ = copied.Close()
		return nil, err
	}
	return copied, nil
}

// newDecoder returns no decoder for UTF-8, so that copyLines reports invalid bytes and they are not replaced.
func newDecoder(encodingName string) (transform.Transformer, error) {
	encoding, err := htmlindex.Get(cmp.Or(encodingName, "utf-8"))
	switch {
	case err != nil:
		return nil, fmt.Errorf("--encoding %q is unknown; use a name such as windows-1251, windows-1258 or utf-16le", encodingName)
	case encoding == textunicode.UTF8:
		return transform.Nop, nil
	default:
		return encoding.NewDecoder(), nil
	}
}

func copyLines(destination io.Writer, source io.Reader) error {
	lines := bufio.NewScanner(source)
	lines.Buffer(make([]byte, 64<<10), maxRowBytes)
	lines.Split(splitLines)
	out, number := bufio.NewWriter(destination), 1
	for ; lines.Scan(); number++ {
		line := lines.Bytes()
		if number == 1 && bytes.IndexByte(line, 0) >= 0 {
			return errBinary
		}
		if !utf8.Valid(line) {
			return fmt.Errorf("line %d is not valid UTF-8; save the file as UTF-8, or pass its encoding, such as --encoding windows-1251 for Russian or windows-1258 for Vietnamese", number)
		}
		if bytes.Contains(line, []byte(`="`)) {
			line = textFormula.ReplaceAll(line, []byte("$1'$2$3"))
		}
		_, _ = out.Write(line) // the next write returns the same error
		if err := out.WriteByte('\n'); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d: %w", number, errLongRow)
	}
	return errors.Join(lines.Err(), out.Flush())
}

// splitLines is a bufio.SplitFunc that splits at LF, CR LF and CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	switch {
	case end < 0:
		return bufio.ScanLines(data, atEOF)
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	case end == len(data)-1 && !atEOF:
		return 0, nil, nil
	default:
		return end + 1, data[:end], nil
	}
}

// recordReader reads the normalized copy from the start, with one separator.
type recordReader struct {
	csv           *csv.Reader
	limitedReader *io.LimitedReader
	line          int
}

func newRecordReader(text io.ReaderAt, separator rune) *recordReader {
	r := &recordReader{limitedReader: &io.LimitedReader{R: io.NewSectionReader(text, 0, math.MaxInt64)}}
	r.csv = csv.NewReader(r.limitedReader)
	r.csv.Comma, r.csv.FieldsPerRecord = separator, -1
	r.csv.TrimLeadingSpace = separator != '\t' // it would trim tabs, and so drop empty cells
	return r
}

// next returns io.EOF after the last record. It can be called again after any other error.
func (r *recordReader) next() (record, error) {
	r.limitedReader.N = maxRowBytes
	cells, err := r.csv.Read()
	if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
		if r.limitedReader.N == 0 {
			return record{}, fmt.Errorf("line %d: %w", syntax.StartLine, errLongRow)
		}
		return record{}, fmt.Errorf("line %d: a quote is out of place or left open; put the whole cell in quotes, and double those inside it", syntax.StartLine)
	}
	if r.limitedReader.N == 0 {
		return record{}, fmt.Errorf("after line %d: %w", r.line, errLongRow)
	}
	if err != nil {
		return record{}, err
	}
	for i, cell := range cells {
		cells[i] = normalizeCell(cell)
	}
	r.line, _ = r.csv.FieldPos(0)
	return record{line: r.line, cells: cells}, nil
}

func normalizeCell(text string) string {
	return strings.TrimFunc(norm.NFC.String(width.Fold.String(text)), isInvisible)
}

func isInvisible(r rune) bool {
	return unicode.IsSpace(r) || r > unicode.MaxASCII && unicode.Is(unicode.Cf, r)
}
