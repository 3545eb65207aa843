// Command eventgen generates the JSON Schemas, the AsyncAPI file and the event catalogue from the types and comments of
// package events. Its tests define which changes break that contract.
package main

import (
	"bytes"
	"embed"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"text/template"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const baselinePath = "internal/eventgen/testdata/baseline.json"

//go:embed templates
var templates embed.FS

func main() {
	root := flag.String("root", ".", "the repository's root")
	freeze := flag.Bool("freeze", false, "also make today's contract the baseline that later changes must not break")
	flag.Parse()
	if err := generateFiles(*root, *freeze); err != nil {
		log.Fatal(err)
	}
}

func generateFiles(root string, freeze bool) error {
	current, err := buildContract(root)
	if err != nil {
		return err
	}
	files, err := renderFiles(current)
	if err != nil {
		return err
	}
	if freeze {
		if files[baselinePath], err = encodeJSON(current); err != nil {
			return err
		}
	}
	for path, content := range files {
		if err := os.WriteFile(filepath.Join(root, path), content, 0o600); err != nil {
			return fmt.Errorf("write %s: %w", path, err)
		}
	}
	return nil
}

// renderFiles returns the content of each generated file, keyed by its path in the repository.
func renderFiles(c contract) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, s := range c.listSchemas() {
		content, err := encodeJSON(s)
		if err != nil {
			return nil, err
		}
		files["events/schemas/"+s.Title+".json"] = content
	}

	pages, err := template.ParseFS(templates, "templates/*")
	if err != nil {
		return nil, fmt.Errorf("parse the templates: %w", err)
	}
	for _, path := range []string{"events/asyncapi.yaml", "docs/event-catalogue.md"} {
		var page bytes.Buffer
		if err := pages.ExecuteTemplate(&page, filepath.Base(path)+".tmpl", c); err != nil {
			return nil, fmt.Errorf("render %s: %w", path, err)
		}
		files[path] = page.Bytes()
	}
	return files, nil
}

func encodeJSON[T *schema | contract](value T) ([]byte, error) {
	content, err := json.Marshal(value, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return nil, fmt.Errorf("encode: %w", err)
	}
	return append(content, '\n'), nil
}
