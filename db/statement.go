package db

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed queries/*.sql
var queryFiles embed.FS

// statement is trusted SQL. User input is passed only as arguments.
type statement string

var statements = func() map[string]statement {
	byName := map[string]statement{}
	files, _ := fs.Glob(queryFiles, "queries/*.sql") // the pattern is well formed
	for _, file := range files {
		text, _ := queryFiles.ReadFile(file) // Glob returned this path
		for _, block := range strings.Split(string(text), "-- name: ")[1:] {
			name, _, _ := strings.Cut(block, "\n")
			if _, exists := byName[name]; exists {
				panic("db: two statements are named " + name)
			}
			// Keep the name as a comment, so that PostgreSQL's statistics show it.
			byName[name] = statement("-- " + strings.TrimSpace(block))
		}
	}
	return byName
}()

// mustGetStatement returns the statement under "-- name: …" in queries/.
// Package variables call it, so an unknown name panics at startup.
func mustGetStatement(name string) statement {
	found, ok := statements[name]
	if !ok {
		panic("db: no statement is named " + name)
	}
	return found
}

// trimSemicolon returns the statement in a form that can be embedded in another.
func (s statement) trimSemicolon() statement { return statement(strings.TrimSuffix(string(s), ";")) }
