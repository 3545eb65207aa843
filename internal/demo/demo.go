// Package demo plays a marketplace's day through the public API, and tells it as it goes.
package demo

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/reckon-ledger/reckon/db"
	"github.com/reckon-ledger/reckon/internal/apiclient"
	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
)

const timeZone tenant.Zone = "Asia/Ho_Chi_Minh"

// scenes are played in order, on one set of books.
var scenes = []func(*day){
	settleByEveryMethod,
	payACrewOfThree,
	deliverToWebhook,
	payOutAndClawBack,
	refundThroughTheGateway,
	sellWarranty,
	completeAnOrderByEvent,
	closeAndReconcile,
	printTrialBalance,
}

// Stage is a running Reckon.
type Stage struct {
	Store       *db.Store
	URL         string
	TemporalURL string
	Out         io.Writer
}

// day is one performance. After the first failure it does and says nothing more, so that a scene reads as a story.
type day struct {
	Stage
	ctx    context.Context
	client apiclient.Client
	err    error
}

type body = apiclient.Object

// Play opens books for a new tenant, so that it can be played again, and leaves them to be explored.
func Play(ctx context.Context, stage Stage) error {
	name := ident.Text("demo " + time.Now().Format("2006-01-02 15:04:05.000"))
	issued, err := stage.Store.CreateTenant(ctx, tenant.Tenant{Name: name, TimeZone: timeZone, Policy: tenant.NewPolicy(800, 1500)})
	if err != nil {
		return err
	}
	d := &day{Stage: stage, ctx: ctx, client: apiclient.Client{URL: stage.URL, APIKey: issued.Secret, Patience: time.Minute}}
	for _, scene := range scenes {
		scene(d)
	}
	d.heading("Explore")
	d.say("The demo tenant's API key  %s", issued.Secret)
	d.say("Sign in with it at         %s/console", stage.URL)
	d.say("Its runs in Temporal       %s/workflows?query=%s\n", stage.TemporalURL, url.QueryEscape(fmt.Sprintf("ReckonTenant=%q", issued.TenantID)))
	return d.err
}

func (d *day) heading(title string) {
	if d.err == nil {
		fmt.Fprintf(d.Out, "\n%s\n", title)
	}
}

func (d *day) say(format string, args ...any) {
	if d.err == nil {
		fmt.Fprintf(d.Out, "  "+format+"\n", args...)
	}
}

func (d *day) linkTo(run books.Run) string {
	return fmt.Sprintf("%s/workflows/%s/%s/history", d.TemporalURL, url.PathEscape(run.WorkflowID), run.RunID)
}

func post[T any](d *day, path string, request body) T {
	return call[T](d, http.MethodPost, path, request)
}

func get[T any](d *day, path string) T { return call[T](d, http.MethodGet, path, nil) }

func call[T any](d *day, method, path string, request body) (answer T) {
	if d.err == nil {
		answer, d.err = apiclient.Call[T](d.ctx, d.client, method, path, request)
	}
	return answer
}
