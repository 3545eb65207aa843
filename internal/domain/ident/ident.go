// Package ident defines client-supplied identifiers and free text.
package ident

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// Limits on client input.
const (
	MaxIDLength   = 64
	MaxTextLength = 1000
	// Pattern is the regular expression for an ID in the OpenAPI document.
	Pattern = `^[A-Za-z0-9._:-]{1,64}$`
)

var (
	errID   = errors.New("must be 1 to 64 characters from A-Z, a-z, 0-9 and ._:-")
	errText = errors.New("must be 1 to 1,000 characters, not all blank and none of them NUL")
)

// ID identifies an entity or a party within one tenant. The empty string means none.
type ID string

// Validate checks the length and the character set.
func (id ID) Validate() error {
	if id == "" || len(id) > MaxIDLength || strings.ContainsFunc(string(id), isInvalidIDRune) {
		return errID
	}
	return nil
}

func isInvalidIDRune(r rune) bool {
	isValid := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || strings.ContainsRune("._:-", r)
	return !isValid
}

// ToPointer returns nil for an empty ID, which is how events represent a missing ID.
func (id ID) ToPointer() *string {
	if id == "" {
		return nil
	}
	return new(string(id))
}

// FromPointer is the inverse of ToPointer.
func FromPointer(optional *string) ID {
	if optional == nil {
		return ""
	}
	return ID(*optional)
}

// Text is free text, such as a reason or a name.
type Text string

// Validate checks the length, and rejects NUL, which PostgreSQL can't store.
func (t Text) Validate() error {
	text := string(t)
	if strings.TrimSpace(text) == "" || utf8.RuneCountInString(text) > MaxTextLength || strings.ContainsRune(text, 0) {
		return errText
	}
	return nil
}
