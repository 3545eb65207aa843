package tableparse

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A workbook is parsed in memory, so its size is limited.
const (
	// maxWorkbookBytes applies both to the archive and to its uncompressed contents.
	maxWorkbookBytes = 64 << 20
	// maxWorkbookCells includes the empty cells and rows before a stored cell, which excelize allocates too.
	maxWorkbookCells = 4_000_000
)

var errWorkbookTooLarge = fmt.Errorf("the workbook exceeds the limit of %d MiB uncompressed or %d cells; save it as CSV, which has no size limit",
	maxWorkbookBytes>>20, maxWorkbookCells)

// checkArchiveLimits returns errWorkbookTooLarge if the XLSX archive in content exceeds a limit.
func checkArchiveLimits(content []byte) error {
	if len(content) > maxWorkbookBytes {
		return errWorkbookTooLarge
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return newInvalidWorkbookError(err)
	}
	remainingBytes, remainingCells := uint64(maxWorkbookBytes), maxWorkbookCells
	for _, entry := range archive.File {
		// archive/zip fails on an entry that is larger than its declared size.
		if entry.UncompressedSize64 > remainingBytes {
			return errWorkbookTooLarge
		}
		remainingBytes -= entry.UncompressedSize64
		if name := strings.ToLower(entry.Name); !strings.Contains(name, "sheet") || !strings.HasSuffix(name, ".xml") {
			continue
		}
		cellCount, err := countCells(entry)
		if err != nil {
			return newInvalidWorkbookError(err)
		}
		if remainingCells -= cellCount; remainingCells < 0 {
			return errWorkbookTooLarge
		}
	}
	return nil
}

// countCells returns the last row number of a worksheet plus the last column number of each of its rows.
func countCells(entry *zip.File) (int, error) {
	content, err := entry.Open()
	if err != nil {
		return 0, err
	}
	defer content.Close()
	decoder := xml.NewDecoder(content)
	cellCount, lastRow, lastColumn := 0, 0, 0
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return cellCount + lastColumn + lastRow, nil
		}
		if err != nil {
			return 0, err
		}
		// An element without a valid r attribute follows the previous one.
		switch element, _ := token.(xml.StartElement); element.Name.Local {
		case "row":
			rowNumber, _ := strconv.Atoi(getReferenceAttribute(element))
			cellCount, lastRow, lastColumn = cellCount+lastColumn, max(lastRow+1, min(rowNumber, excelize.TotalRows)), 0
		case "c":
			columnNumber, _, _ := excelize.CellNameToCoordinates(getReferenceAttribute(element))
			lastColumn = max(lastColumn+1, columnNumber)
		}
	}
}

func getReferenceAttribute(element xml.StartElement) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == "r" {
			return attribute.Value
		}
	}
	return ""
}
