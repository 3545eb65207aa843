package console

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"html/template"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

const noticeCookie = "reckon_notice"

//go:embed templates
var templateFiles embed.FS

// templates is never executed itself. Each visit runs a copy, with functions that know its key and time zone.
var templates = template.Must(template.New("").Funcs(new(visit).functions()).ParseFS(templateFiles, "templates/*.html"))

var (
	errFailed      = problem.New(http.StatusInternalServerError, problem.CodeInternal, "Reckon failed; the cause is in its log")
	errUnavailable = problem.New(http.StatusServiceUnavailable, problem.CodeTryAgain, "the database is unavailable or too slow; try again in a moment")
)

// visit is one request for a page.
type visit struct {
	*Console
	store *db.Store
	ctx   context.Context
	w     http.ResponseWriter
	r     *http.Request

	// These are nil without a session.
	key    *tenant.Key
	tenant *tenant.Tenant
	caller apiCaller
}

// apiCaller is the API as the session's key may call it. *api.Caller implements it.
type apiCaller interface {
	http.Handler
	Check(operationID string) error
}

// section is an entry in the menu. Operation is the route whose scope it needs.
type section struct{ Path, Label, Group, Operation string }

var menu = []section{
	{"", "Overview", "", "getTrialBalance"},
	{"/waiting", "Waiting", "", "listSettlements"},
	{"/orders", "Orders", "", "listSettlements"},
	{"/alerts", "Alerts", "", "listAlerts"},
	{"/payouts", "Payouts", "Queues", "listPayoutOrders"},
	{"/claims", "Claims", "Queues", "listWarrantyClaims"},
	{"/cash", "Overdue cash", "Queues", "listSettlements"},
	{"/dead-letters", "Dead letters", "Queues", "listDeadLetters"},
	{"/reports", "Reports", "Books", "getTrialBalance"},
}

// frame is what surrounds every page.
type frame struct {
	Title, Notice, Query string
	Tenant               *tenant.Tenant
	Key                  *tenant.Key
	Menu                 []section
	Current              string
	Body                 template.HTML
}

func (v *visit) posted() bool { return v.r.Method == http.MethodPost }

func (v *visit) may(operation string) bool { return v.caller.Check(operation) == nil }

func (v *visit) sections() []section {
	return slices.DeleteFunc(slices.Clone(menu), func(s section) bool { return !v.may(s.Operation) })
}

func (v *visit) show(name, title string, view any) error {
	return v.render(http.StatusOK, name, title, view)
}

// render sends nothing unless the whole page could be made.
func (v *visit) render(status int, name, title string, view any) error {
	own, err := templates.Clone()
	if err != nil {
		return err
	}
	var body, page bytes.Buffer
	if err := own.Funcs(v.functions()).ExecuteTemplate(&body, name, view); err != nil {
		return err
	}
	around := frame{Title: title, Tenant: v.tenant, Key: v.key, Body: template.HTML(body.String())} // a template has just escaped it
	if v.key != nil {
		first, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(v.r.URL.Path, Path), "/"), "/")
		around.Current = strings.TrimSuffix("/"+first, "/")
		around.Menu, around.Notice, around.Query = v.sections(), v.takeNotice(), v.r.FormValue("q")
	}
	if err := own.ExecuteTemplate(&page, "layout", around); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = page.WriteTo(v.w) // it fails only if the reader has left
	return nil
}

func (v *visit) redirect(to string) error {
	http.Redirect(v.w, v.r, to, http.StatusSeeOther)
	return nil
}

// done goes on to a page that says, once, what has been done.
func (v *visit) done(notice, to string) error {
	v.setCookie(noticeCookie, url.QueryEscape(notice), Path, time.Minute)
	return v.redirect(to)
}

func (v *visit) takeNotice() string {
	cookie, err := v.r.Cookie(noticeCookie)
	if err != nil {
		return ""
	}
	v.setCookie(noticeCookie, "", Path, -time.Second)
	notice, _ := url.QueryUnescape(cookie.Value) // a damaged one says nothing
	return notice
}

// refuse shows a problem. Only the log learns the cause of a failure.
func (v *visit) refuse(err error) {
	refusal := problem.FromError(err)
	switch {
	case errors.Is(err, db.ErrNoSession):
		to := Path + "/sign-in"
		if next := v.r.URL.RequestURI(); !v.posted() && next != Path {
			to += "?next=" + url.QueryEscape(next)
		}
		_ = v.redirect(to) // it can't fail
		return
	case refusal != nil:
	case db.IsOutage(err) || v.ctx.Err() != nil:
		refusal = errUnavailable
	default:
		refusal = errFailed
		v.API.Log.Error("a page failed", zap.String("page", v.r.Pattern), zap.Error(err))
	}
	if v.render(refusal.Status, "problem", http.StatusText(refusal.Status), refusal) != nil {
		http.Error(v.w, refusal.Detail, refusal.Status)
	}
}
