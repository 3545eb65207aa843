package notification

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/bojanz/currency"

	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

// Kind identifies a notice's template.
type Kind string

// Values lists the kinds.
func (Kind) Values() []string { return validate.ToStrings(slices.Sorted(maps.Keys(templates))...) }

// Arg is the name of a template placeholder, which is written in braces like {subject} and {amount}.
type Arg string

// The arguments that are formatted before display.
const (
	// dateArg is a date, or an instant in RFC 3339.
	dateArg Arg = "date"
	// termArg is a key of termTranslations.
	termArg Arg = "term"
)

// localizedText is one string in each supported locale.
type localizedText struct{ en, vi, ru string }

func (p localizedText) getText(locale tenant.Locale) string {
	switch locale {
	case tenant.Vietnamese:
		return p.vi
	case tenant.Russian:
		return p.ru
	default:
		return p.en
	}
}

var (
	templates = map[Kind]localizedText{}
	// redactedTemplates are rendered for keys without payouts.manage. They have no amount and no arguments.
	redactedTemplates = map[Kind]localizedText{}

	dateLayout = localizedText{"2 January 2006", "02/01/2006", "02.01.2006"}
)

func registerKind(kind Kind, template localizedText) Kind {
	templates[kind] = template
	return kind
}

// withRedactedTemplate restricts a kind's amount and arguments to keys with payouts.manage, and registers template
// for other keys.
func (k Kind) withRedactedTemplate(redacted localizedText) Kind {
	redactedTemplates[k] = redacted
	return k
}

// Notification is a notice with its rendered text.
type Notification struct {
	Notice
	Locale tenant.Locale `json:"locale"`
	Text   string        `json:"text" doc:"Plain text. It may quote what users wrote, so escape it in a page."`
}

// Render formats the notice in the tenant's locale, redacted according to reader's scopes.
func (n Notice) Render(owner *tenant.Tenant, reader *tenant.Key) Notification {
	locale, template := owner.Policy.Locale, templates[n.Kind]
	if redacted, isRestricted := redactedTemplates[n.Kind]; isRestricted && !reader.HasScope(tenant.ScopePayoutsManage) {
		template, n.AmountMinor, n.Currency, n.Args = redacted, 0, "", nil
	}
	values := []string{"{subject}", string(n.Subject)}
	if amount, err := currency.NewAmountFromInt64(int64(n.AmountMinor), string(n.Currency)); err == nil {
		values = append(values, "{amount}", currency.NewFormatter(currency.NewLocale(string(locale))).Format(amount))
	}
	for arg, value := range n.Args {
		values = append(values, "{"+string(arg)+"}", arg.formatValue(value, owner))
	}
	// strings.Replacer makes a single pass, so braces in user-supplied text are not expanded.
	return Notification{Notice: n, Locale: locale, Text: strings.NewReplacer(values...).Replace(template.getText(locale))}
}

func (a Arg) formatValue(value string, owner *tenant.Tenant) string {
	switch a {
	case dateArg:
		day := calendar.Date(value).ToUTCMidnight()
		if instant, err := time.Parse(time.RFC3339, value); err == nil {
			day = instant.In(owner.TimeZone.Location())
		}
		return day.Format(dateLayout.getText(owner.Policy.Locale))
	case termArg:
		return cmp.Or(termTranslations[value].getText(owner.Policy.Locale), value)
	default:
		return value
	}
}
