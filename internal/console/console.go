// Package console owns the web pages for Ops and Finance. It keeps no rule of
// its own about who may see or do what: it calls the API as the session's key,
// and for the few things that no route offers it asks for the nearest route's scope.
package console

import (
	"context"
	"embed"
	"net/http"
	"time"

	"go.temporal.io/sdk/converter"

	"github.com/reckon-ledger/reckon/api"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/temporalutil"
)

const (
	// Path is where the console is mounted.
	Path = "/console"

	pageSize    = 50
	pageTimeout = time.Minute
	maxForm     = 32 << 10

	contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)

//go:embed static
var static embed.FS

var errNoPage = problem.New(http.StatusNotFound, problem.CodeNotFound, "there is no such page")

// Services is what the pages stand on.
type Services struct {
	API      *api.API
	Temporal temporalutil.Temporal
	// TemporalUIURL is empty if there is no UI to link to.
	TemporalUIURL string
	// Failures reads what activities failed with.
	Failures converter.FailureConverter
	// CodecPath, if set, is sent the session's cookie too.
	CodecPath string
}

// Console serves every page.
type Console struct {
	Services
	mux     *http.ServeMux
	origins http.CrossOriginProtection
}

// New declares the pages.
func New(services Services) *Console {
	c := &Console{Services: services, mux: http.NewServeMux()}
	c.mux.Handle("GET "+Path+"/static/{file}", http.StripPrefix(Path, http.FileServerFS(static)))
	c.handle("GET", "/sign-in", offerSignIn)
	c.handle("POST", "/sign-in", signIn)
	c.page("POST", "/sign-out", signOut)
	c.page("", "/", func(*visit) error { return errNoPage })

	c.page("GET", "", overview)
	c.page("GET", "/{$}", overview)
	c.page("GET", "/search", search)
	c.page("GET", "/waiting", waiting)
	c.page("GET", "/alerts", alerts)

	c.page("GET", "/orders", listOrders)
	c.page("GET", "/payouts", listPayouts)
	c.page("GET", "/claims", listClaims)
	c.page("GET", "/cash", listOverdueCash)
	c.page("GET", "/dead-letters", listDeadLetters)
	c.page("POST", "/dead-letters/replay", replayDeadLetters)

	c.page("GET", "/orders/{id}", showOrder)
	c.page("GET", "/refunds/{id}", showRefund)
	c.page("GET", "/steps/{id}", showStep)
	c.page("GET", "/payouts/{id}", showPayout)
	c.page("GET", "/warranties/{id}", showWarranty)
	c.page("GET", "/claims/{id}", showClaim)
	c.page("GET", "/alerts/{id}", showAlert)
	c.page("GET", "/reconciliations/{id}", showReconciliation)
	c.page("GET", "/recipients/{id}", showRecipient)
	c.page("GET", "/events/{id}", showEvent)
	c.page("POST", "/events/{id}/replay", replayEvent)

	for _, method := range []string{"GET", "POST"} {
		c.page(method, "/orders/{id}/{command}", commanding(orders, "/settlements", settlementCommands))
		c.page(method, "/refunds/{id}/{command}", commanding(refunds, refunds.route, refundCommands))
		c.page(method, "/steps/{id}/{command}", commanding(steps, steps.route, stepCommands))
		c.page(method, "/payouts/{id}/{command}", commanding(payouts, payouts.route, payoutCommands))
		c.page(method, "/claims/{id}/{command}", commanding(claims, claims.route, claimCommands))
		c.page(method, "/alerts/{id}/{command}", commanding(alertKind, alertKind.route, buildAlertCommands))
		c.page(method, "/unapplied-payments/{id}/{command}", confirmUnappliedCommand)
		c.page(method, "/payouts/new", draftPayout)
	}

	c.page("GET", "/reports", func(v *visit) error { return v.redirect(Path + "/reports/income") })
	c.page("GET", "/reports/{report}", showReport)
	c.page("GET", "/files/reports/{id}", download("/reports"))
	c.page("GET", "/files/exports/{id}", download("/exports"))
	c.page("GET", "/files/payouts/{id}", download(payouts.route))
	return c
}

func (c *Console) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
	r.Body = http.MaxBytesReader(w, r.Body, maxForm)
	c.mux.ServeHTTP(w, r)
}

// page serves a page that needs a session.
func (c *Console) page(method, path string, serve func(*visit) error) {
	c.handle(method, path, func(v *visit) error {
		if err := v.resume(); err != nil {
			return err
		}
		return serve(v)
	})
}

// handle is the way in for every page, so none can forget to refuse another site's form.
func (c *Console) handle(method, path string, serve func(*visit) error) {
	c.mux.HandleFunc(method+" "+Path+path, func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), pageTimeout)
		defer cancel()
		v := &visit{Console: c, store: c.API.Store, ctx: ctx, w: w, r: r}
		var err error
		switch {
		case c.origins.Check(r) != nil:
			err = errForged
		case r.ParseForm() != nil:
			err = problem.New(http.StatusBadRequest, "malformed", "the form or the address is too long, or not well formed")
		default:
			err = serve(v)
		}
		if err != nil {
			v.refuse(err)
		}
	})
}
