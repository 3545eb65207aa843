package tableparse

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

var (
	zipSignature          = []byte("PK\x03\x04")
	compoundFileSignature = []byte("\xd0\xcf\x11\xe0")

	errCompoundFile = errors.New("the file is an .xls workbook or is password-protected; save it as .xlsx without a password, or as CSV")
)

// recordCursor reads the records of a CSV file or a worksheet in order.
type recordCursor interface {
	// next returns io.EOF after the last record.
	next() (record, error)
}

// loadTable selects the format by the file signature, because standard input has no file name.
func (f *File) loadTable(source io.Reader, options Options) (err error) {
	buffered := bufio.NewReader(source)
	signature, err := buffered.Peek(len(zipSignature))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case bytes.Equal(signature, compoundFileSignature):
		return errCompoundFile
	case bytes.Equal(signature, zipSignature):
		f.table, f.Notes, err = loadWorkbookTable(buffered, options.Sheet)
	default:
		if f.tempFile, err = createNormalizedCopy(buffered, options.Encoding); err == nil {
			f.table, err = findTable(f.tempFile)
		}
	}
	if err != nil {
		return err
	}
	return f.table.resolveColumns(options.IgnoreColumns)
}
