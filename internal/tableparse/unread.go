package tableparse

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const (
	// maxStatusWords is the length of the longest value that can be a status and not free text.
	maxStatusWords = 3
	// maxDistinctStatuses is the most distinct values that a status column in an unknown language can have.
	maxDistinctStatuses = 8
	// minRowNumberCount is how many consecutive integers identify row numbers outside the first column.
	minRowNumberCount = 3
)

var (
	// identifierNumber matches phone numbers, numbers with a leading zero and integers of 11 or more digits.
	identifierNumber = regexp.MustCompile(`^(?:0\d[\d .]*|\+\d[\d ]{9,}|\d{11,})$`)
	checkMarks       = []string{"+", "✓", "✔", "✅", "☑", "✗", "✘", "❌", "☐"}
)

// cellCounter counts the cells of one class and keeps the first as an example.
type cellCounter struct {
	count, line int
	example     string
}

func (c *cellCounter) addIf(condition bool, line int, text string) {
	if !condition {
		return
	}
	if c.count++; c.count == 1 {
		c.line, c.example = line, text
	}
}

// columnProfile summarises the values of a column that is not imported.
type columnProfile struct {
	index    int
	rowCount int

	values, nonZeroValues             cellCounter
	amounts, nonZeroAmounts, withUnit cellCounter
	statuses, negativeStatuses        cellCounter
	// labels are short values without digits. distinctLabels stops growing after maxDistinctStatuses.
	labels         cellCounter
	distinctLabels map[phrase]struct{}

	// consecutiveCount is how many values continue a sequence of row numbers, or restart it at 1.
	consecutiveCount, lastRowNumber int
}

func newColumnProfiles(indexes []int) []*columnProfile {
	profiles := make([]*columnProfile, len(indexes))
	for i, index := range indexes {
		profiles[i] = &columnProfile{index: index, distinctLabels: map[phrase]struct{}{}}
	}
	return profiles
}

func (p *columnProfile) addRecord(r record) {
	p.rowCount++
	text := strings.TrimPrefix(r.cells[p.index], "'")
	if isBlank(text) {
		return
	}
	parsed, isAmount := parseAmountText(text)
	isAmount = isAmount && !identifierNumber.MatchString(text) && !isDateLike(text) || r.getAttributes(p.index).kind == uncalculatedCell
	isZero := parsed.number != "" && parsed.isZero()
	p.values.addIf(true, r.line, text)
	p.nonZeroValues.addIf(!isZero, r.line, text)
	p.amounts.addIf(isAmount, r.line, text)
	p.nonZeroAmounts.addIf(isAmount && !isZero, r.line, text)
	p.withUnit.addIf(isAmount && !isZero && parsed.unit != "", r.line, text)
	if isAmount {
		p.addRowNumber(text)
	} else {
		p.addText(r.line, text)
	}
}

func (p *columnProfile) addRowNumber(text string) {
	number, err := strconv.Atoi(text)
	if err == nil && (p.values.count == 1 && number == 0 || number == p.lastRowNumber+1 || number == 1 && p.lastRowNumber > 1) {
		p.consecutiveCount++
	}
	p.lastRowNumber = number
}

func (p *columnProfile) addText(line int, text string) {
	words := newPhrase(text)
	if words.countWords() > maxStatusWords {
		return
	}
	isNegative := negativeStatuses.matchesWhole(words)
	p.negativeStatuses.addIf(isNegative, line, text)
	p.statuses.addIf(negativeStatuses.matchesPart(words) || otherStatuses.matchesWhole(words) || slices.Contains(checkMarks, text), line, text)
	isLabel := !strings.ContainsFunc(text, unicode.IsDigit)
	p.labels.addIf(isLabel, line, text)
	if isLabel && len(p.distinctLabels) <= maxDistinctStatuses {
		p.distinctLabels[words] = struct{}{}
	}
}

func (p *columnProfile) isMajority(c cellCounter) bool {
	return c.count > 0 && 2*c.count >= p.values.count
}

func (p *columnProfile) isRowNumbers() bool {
	return p.consecutiveCount == p.rowCount && (p.index == 0 || p.lastRowNumber > 1 && p.rowCount >= minRowNumberCount)
}

// isEnumeration detects statuses in any language: a few short labels, of which some repeat. An empty cell counts as a label.
func (p *columnProfile) isEnumeration() bool {
	distinctCount := len(p.distinctLabels)
	if p.values.count < p.rowCount {
		distinctCount++
	}
	return p.labels.count == p.values.count && 2 <= distinctCount && distinctCount <= maxDistinctStatuses && len(p.distinctLabels) < p.labels.count
}

// columnContent describes the values of a column that affects what its rows mean.
type columnContent string

const (
	irrelevantContent columnContent = ""
	statusContent     columnContent = "statuses"
	amountContent     columnContent = "amounts"
)

// classify returns the content of the column by its header and its values, and the cells that show it.
func (p *columnProfile) classify(header phrase) (columnContent, cellCounter) {
	isIdentifier, isAdjustment := identifierHeaders.matchesPart(header), adjustmentHeaders.matchesPart(header)
	isReversal := negativeStatuses.matchesPart(header)
	isAmount, isFreeText := amountHeaders.matchesPart(header), freeTextHeaders.matchesPart(header)
	isDescriptive := isIdentifier || isFreeText
	switch {
	case p.values.count == 0:
	case statusHeaders.matchesPart(header):
		return p.chooseContent(), p.values
	case (isReversal || isAdjustment) && p.nonZeroValues.count == 0:
	case isReversal, isAdjustment && !isDescriptive:
		return p.chooseContent(), p.nonZeroValues
	case isAmount && !isDescriptive:
		return amountContent, p.values
	case (isAmount || isAdjustment && !isIdentifier) && p.nonZeroAmounts.count > 0:
		return amountContent, p.nonZeroAmounts
	case p.isMajority(p.withUnit):
		return amountContent, p.withUnit
	case p.negativeStatuses.count > 0 && (!isDescriptive || p.isMajority(p.statuses)):
		return statusContent, p.negativeStatuses
	case p.isMajority(p.statuses) && !isFreeText:
		return statusContent, p.statuses
	case isDescriptive || p.isRowNumbers():
	case p.isMajority(p.amounts):
		return amountContent, p.amounts
	case p.isEnumeration() && !categoryHeaders.matchesPart(header):
		return statusContent, p.labels
	}
	return irrelevantContent, cellCounter{}
}

func (p *columnProfile) chooseContent() columnContent {
	if p.isMajority(p.amounts) {
		return amountContent
	}
	return statusContent
}

// checkUnreadColumns returns an error for each column that holds statuses or amounts.
func (t *table) checkUnreadColumns(profiles []*columnProfile) error {
	var errs []error
	for _, profile := range profiles {
		header := strings.NewReplacer("№", " no ", "#", " no ").Replace(t.header.cells[profile.index])
		if content, cells := profile.classify(newPhrase(header)); content != irrelevantContent {
			errs = append(errs, fmt.Errorf("line %d: column %.80q is not imported but appears to contain %s, such as %.80q; "+
				"keep only the rows to settle, with their final amounts, then pass --ignore-columns %q",
				cells.line, t.getColumnName(profile.index), content, cells.example, t.getIgnoreArgument(profile.index)))
		}
	}
	return errors.Join(errs...)
}

// checkSectionHeading returns an error if r is a heading such as "Refunds", which applies a status to the rows below it.
func checkSectionHeading(r record) error {
	if r.countValues() != 1 {
		return nil
	}
	text := strings.Join(r.cells, "")
	if words := newPhrase(text); words.countWords() <= maxStatusWords && negativeStatuses.matchesPart(words) {
		return fmt.Errorf("line %d: %.80q appears to be the status of the rows below it; remove this line and the rows that must not be settled", r.line, text)
	}
	return nil
}

func isBlank(text string) bool {
	return text == "" || text == "—" || text == "–" || strings.EqualFold(text, "n/a") || slices.Contains(nullPlaceholders, text)
}
