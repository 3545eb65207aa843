package modeltest

import (
	"strings"

	"github.com/stretchr/testify/require"
)

// combineCases returns the name of every case that has one value from each dimension.
func combineCases(dimensions ...[]string) []string {
	if len(dimensions) == 1 {
		return dimensions[0]
	}
	var names []string
	for _, first := range dimensions[0] {
		for _, rest := range combineCases(dimensions[1:]...) {
			names = append(names, formatCase(first, rest))
		}
	}
	return names
}

func listCases(group string, names ...string) []string { return combineCases([]string{group}, names) }

func formatCase(parts ...string) string { return strings.Join(parts, ": ") }

func (s *simulation) countCase(parts ...string) { s.caseCounts[formatCase(parts...)]++ }

func (s *simulation) isMissing(parts ...string) bool { return s.caseCounts[formatCase(parts...)] == 0 }

// chooseCase prefers the options that have not yet been counted in group.
func (s *simulation) chooseCase(group string, options []string) string {
	if missing := filter(options, func(option string) bool { return s.isMissing(group, option) }); len(missing) > 0 {
		options = missing
	}
	return chooseOne(s, options)
}

// chooseByCase chooses one of the cases that getCase gives the candidates, and then a candidate that has it.
func chooseByCase[T any](s *simulation, group string, candidates []T, getCase func(T) string) T {
	var options []string
	candidatesByCase := map[string][]T{}
	for _, candidate := range candidates {
		name := getCase(candidate)
		if candidatesByCase[name] == nil {
			options = append(options, name)
		}
		candidatesByCase[name] = append(candidatesByCase[name], candidate)
	}
	return chooseOne(s, candidatesByCase[s.chooseCase(group, options)])
}

func (s *simulation) listMissingCases(required []string) []string {
	return filter(required, func(name string) bool { return s.isMissing(name) })
}

func (s *simulation) requireCases(required []string) {
	s.t.Logf("%d steps; case counts: %v", len(s.stepLog), s.caseCounts)
	require.Empty(s.t, s.listMissingCases(required), "required cases with a count of 0")
}
