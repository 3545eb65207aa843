package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strings"
)

// source holds the information that reflection lacks: comments, and the constants of each named type.
type source struct {
	comments  map[string]string   // by "Type" or "Type.Field"
	definedAs map[string]string   // B, for "type A B"
	constants map[string][]string // by type
}

func readSource(dir string) (source, error) {
	src := source{comments: map[string]string{}, definedAs: map[string]string{}, constants: map[string][]string{}}
	paths, err := filepath.Glob(filepath.Join(dir, "*.go"))
	if err != nil || len(paths) == 0 {
		return source{}, fmt.Errorf("%s holds no Go files; set -root", dir)
	}
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			return source{}, fmt.Errorf("read package events: %w", err)
		}
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.GenDecl); ok {
				src.addDeclaration(decl)
			}
		}
	}
	return src, nil
}

func (src source) addDeclaration(decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			src.addType(spec, decl.Doc)
		case *ast.ValueSpec:
			src.addConstants(spec)
		}
	}
}

func (src source) addType(spec *ast.TypeSpec, doc *ast.CommentGroup) {
	name := spec.Name.Name
	src.comments[name] = flattenComment(doc)
	// An event's comment has the form "Name says that …", and the remainder is the summary.
	if summary, ok := strings.CutPrefix(flattenComment(doc), name+" says that "); ok {
		src.comments[name] = strings.ToUpper(summary[:1]) + summary[1:]
	}
	switch definition := spec.Type.(type) {
	case *ast.Ident:
		src.definedAs[name] = definition.Name
	case *ast.StructType:
		for _, field := range definition.Fields.List {
			for _, fieldName := range field.Names {
				src.comments[name+"."+fieldName.Name] = flattenComment(field.Doc)
			}
		}
	}
}

func (src source) addConstants(spec *ast.ValueSpec) {
	for _, value := range spec.Values {
		typeName, typed := spec.Type.(*ast.Ident)
		if literal, ok := value.(*ast.BasicLit); ok && typed {
			src.constants[typeName.Name] = append(src.constants[typeName.Name], strings.Trim(literal.Value, `"`))
		}
	}
}

func (src source) getFieldComment(typeName, field string) string {
	if other, ok := src.definedAs[typeName]; ok {
		typeName = other
	}
	return src.comments[typeName+"."+field]
}

func flattenComment(comment *ast.CommentGroup) string {
	return strings.Join(strings.Fields(comment.Text()), " ")
}
