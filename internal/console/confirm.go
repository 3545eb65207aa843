package console

import (
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/reckon-ledger/reckon/internal/domain/money"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
)

// command is something that a person does to a record, always by way of a page that asks for confirmation.
type command struct {
	// Name ends its address here. Path is its route in the API, and operation that route's id.
	Name, path, operation string
	// Label is on the button that leads to the page, and Effect tells what confirming will do.
	Label, Effect string
	// done is said afterwards.
	done   string
	Fields []field
	// constantMembers are in every request body, and not in the form.
	constantMembers members
	// Offered says that the record is in a state for it. Whether it really is, the API decides.
	Offered bool
	// Drastic marks one that calls something off.
	Drastic bool
}

// control is how a field is filled in.
type control string

const (
	line   control = "line"
	prose  control = "prose"
	choice control = "choice"
	// amount is typed in the currency's main unit.
	amount control = "amount"
	// fixed and fixedNumber carry what the page showed. They aren't typed.
	fixed       control = "fixed"
	fixedNumber control = "fixed-number"
)

// field is one member of a command's body.
type field struct {
	Name, Label, Hint, Value string
	Control                  control
	Choices                  []string
	Currency                 money.Currency
	Optional                 bool
}

var (
	plainAmount = regexp.MustCompile(`^(\d{1,15})(?:\.(\d+))?$`)
	plainNumber = regexp.MustCompile(`^(0|[1-9]\d*)$`)
)

// encode turns what was typed into JSON. An amount is taken in one spelling only, for a guess would move money.
func (f field) encode(typed string) (jsontext.Value, error) {
	switch f.Control {
	case amount:
		parts, decimals := plainAmount.FindStringSubmatch(typed), int(f.Currency.Decimals())
		if parts == nil || len(parts[2]) > decimals {
			example := f.Currency.Format(150_000)
			return nil, problem.New(http.StatusUnprocessableEntity, problem.CodeInvalid, "write the amount like %s, with no sign and no thousands marks", example).WithField(f.Name)
		}
		digits := parts[1] + parts[2] + strings.Repeat("0", decimals-len(parts[2]))
		return jsontext.Value(strings.TrimLeft(digits[:len(digits)-1], "0") + digits[len(digits)-1:]), nil
	case fixedNumber:
		if !plainNumber.MatchString(typed) {
			return nil, problem.Invalid(f.Name, "is missing from the form; confirm again")
		}
		return jsontext.Value(typed), nil
	default:
		return text(typed), nil
	}
}

// body makes the request from the form that was posted.
func (c command) body(r *http.Request) (members, error) {
	body := members{}
	maps.Copy(body, c.constantMembers)
	for _, f := range c.Fields {
		typed := strings.TrimSpace(r.PostFormValue(f.Name))
		if typed == "" && f.Optional {
			continue
		}
		encoded, err := f.encode(typed)
		if err != nil {
			return nil, err
		}
		body[f.Name] = encoded
	}
	return body, nil
}

type confirmView[T any] struct {
	command
	Noun   string
	Record *T
	Back   string
	// Refusal is why the last try did nothing.
	Refusal        *problem.Problem
	IdempotencyKey idempotencyKey
}

// commanding asks for a command to be confirmed, and carries it out when it is.
func commanding[T any](k kind, route string, commandsOf func(*T) []command) func(*visit) error {
	prepare := func(v *visit) (view confirmView[T], err error) {
		if view.Record, err = read[T](v, route); err != nil {
			return view, err
		}
		if view.command, err = v.findCommand(commandsOf(view.Record)); err != nil {
			return view, err
		}
		id, err := v.id()
		view.Noun, view.Back = k.Noun, k.address(id)
		return view, err
	}
	return func(v *visit) error {
		return confirm(v, prepare, func(view confirmView[T]) string { return view.Back })
	}
}

// findCommand returns the command that the request's path names.
func (v *visit) findCommand(commands []command) (command, error) {
	index := slices.IndexFunc(commands, func(c command) bool { return c.Name == v.r.PathValue("command") })
	if index < 0 {
		return command{}, errNoPage
	}
	return commands[index], nil
}

// confirm shows a command's page, or sends its form. After a refusal it shows the record as it then stands.
func confirm[T any](v *visit, prepare func(*visit) (confirmView[T], error), next func(confirmView[T]) string) error {
	view, err := prepare(v)
	if err != nil {
		return err
	}
	if err := v.caller.Check(view.operation); err != nil {
		return err
	}
	if !v.posted() {
		view.IdempotencyKey = newIdempotencyKey()
		return v.show("confirm", view.Label, view)
	}
	body, err := view.body(v.r)
	if err == nil {
		_, err = post[struct{}](v, view.path, body)
	}
	if err == nil {
		return v.done(view.done, next(view))
	}
	refusal := problem.FromError(err)
	if refusal == nil {
		return err
	}
	if view, err = prepare(v); err != nil {
		return refusal
	}
	view.Refusal, view.IdempotencyKey = refusal, v.getRetryKey(refusal)
	for i, f := range view.Fields {
		if f.Control != fixedNumber { // that one must be what the new page shows
			view.Fields[i].Value = v.r.PostFormValue(f.Name)
		}
	}
	return v.render(refusal.Status, "confirm", view.Label, view)
}

// button leads to a command's page.
type button struct {
	Label, Address string
	Drastic        bool
}

// buttons are for those of a record's commands that fit its state and the key's scopes.
func (v *visit) buttons(address string, commands []command) (shown []button) {
	for _, c := range commands {
		if c.Offered && v.may(c.operation) {
			shown = append(shown, button{Label: c.Label, Address: address + "/" + c.Name, Drastic: c.Drastic})
		}
	}
	return shown
}
