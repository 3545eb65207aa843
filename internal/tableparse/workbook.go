package tableparse

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

var errNotWorkbook = errors.New("the file is a ZIP archive but not a valid .xlsx workbook; save it as .xlsx or CSV")

func newInvalidWorkbookError(cause error) error { return fmt.Errorf("%w (%w)", errNotWorkbook, cause) }

// loadWorkbookTable returns the settlements table of an XLSX file, and notes that list the sheets not imported.
func loadWorkbookTable(source io.Reader, sheetName string) (*table, []string, error) {
	workbook, err := openWorkbook(source)
	if err != nil {
		return nil, nil, err
	}
	defer workbook.Close()
	names := workbook.GetSheetList()
	if len(names) == 0 {
		return nil, nil, errNotWorkbook
	}
	candidates, err := listCandidateSheets(workbook, sheetName)
	if err != nil {
		return nil, nil, err
	}
	reader, err := newWorksheetReader(workbook)
	if err != nil {
		return nil, nil, err
	}
	sheets := make([]worksheet, len(candidates))
	for i, name := range candidates {
		if sheets[i], err = reader.readWorksheet(name); err != nil {
			return nil, nil, fmt.Errorf("sheet %q: %w", name, err)
		}
	}
	selected, t, err := selectWorksheet(sheets)
	if err != nil {
		return nil, nil, fmt.Errorf("%w; select one of the sheets %s with --sheet", err, joinQuoted(names))
	}
	if unread := slices.DeleteFunc(names, func(name string) bool { return name == selected }); len(unread) > 0 {
		return t, []string{"sheets not imported: " + joinQuoted(unread)}, nil
	}
	return t, nil, nil
}

func openWorkbook(source io.Reader) (*excelize.File, error) {
	content, err := io.ReadAll(io.LimitReader(source, maxWorkbookBytes+1))
	if err != nil {
		return nil, err
	}
	if err := checkArchiveLimits(content); err != nil {
		return nil, err
	}
	// With UnzipXMLSizeLimit at the same limit, excelize writes no temporary files.
	workbook, err := excelize.OpenReader(bytes.NewReader(content), excelize.Options{UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes})
	if err != nil {
		return nil, newInvalidWorkbookError(err)
	}
	return workbook, nil
}

// listCandidateSheets returns the sheet named sheetName, or every visible sheet if sheetName is empty.
func listCandidateSheets(workbook *excelize.File, sheetName string) ([]string, error) {
	var candidates []string
	for _, name := range workbook.GetSheetList() {
		isVisible, err := workbook.GetSheetVisible(name)
		if err != nil {
			return nil, fmt.Errorf("sheet %q: %w", name, err)
		}
		if sheetName == "" && isVisible || strings.EqualFold(name, sheetName) {
			candidates = append(candidates, name)
		}
	}
	if sheetName != "" && len(candidates) == 0 {
		return nil, fmt.Errorf("--sheet %q does not exist; the sheets are %s", sheetName, joinQuoted(workbook.GetSheetList()))
	}
	return candidates, nil
}

// selectWorksheet returns the only sheet that has settlements. A sheet that continues the table without a header counts as a second one.
func selectWorksheet(sheets []worksheet) (name string, selected *table, err error) {
	for _, sheet := range sheets {
		t := findHeader(sheet.newCursor)
		if t == nil {
			continue
		}
		if selected != nil {
			return "", nil, newMultipleSheetsError(name, sheet.name)
		}
		name, selected = sheet.name, t
	}
	if selected == nil {
		return "", nil, errNoHeader
	}
	methodIndex := slices.IndexFunc(selected.header.cells, func(cell string) bool { return normalizeName(cell) == normalizeName(method) })
	for _, sheet := range sheets {
		if sheet.name != name && methodIndex >= 0 && sheet.hasMethodAt(methodIndex) {
			return "", nil, newMultipleSheetsError(name, sheet.name)
		}
	}
	return name, selected, nil
}

func newMultipleSheetsError(first, second string) error {
	return fmt.Errorf("sheets %q and %q both contain settlements", first, second)
}

func joinQuoted(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = strconv.Quote(name)
	}
	return strings.Join(quoted, ", ")
}
