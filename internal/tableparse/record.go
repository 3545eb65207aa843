package tableparse

// record holds a row's normalized cells and its first line number.
type record struct {
	line  int
	cells []string
	// attributes and isHidden are set only for XLSX.
	attributes []cellAttributes
	isHidden   bool
}

func (r record) getAttributes(index int) cellAttributes {
	if index < len(r.attributes) {
		return r.attributes[index]
	}
	return cellAttributes{kind: textCell}
}

// countValues returns the number of non-empty cells.
func (r record) countValues() int {
	valueCount := 0
	for _, cell := range r.cells {
		if cell != "" {
			valueCount++
		}
	}
	return valueCount
}
