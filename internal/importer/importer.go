// Package importer sends a file of settlements to the batch route, and reports the results.
package importer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/reckon-ledger/reckon/internal/apiclient"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/problem"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/settlement"
	"github.com/reckon-ledger/reckon/internal/domain/tenant"
	"github.com/reckon-ledger/reckon/internal/tableparse"
)

// ErrLinesRejected means that the import processed the whole file and rejected some lines.
var ErrLinesRejected = errors.New("some lines were refused; fix them and import the file again")

// Importer imports one file.
type Importer struct {
	Client  apiclient.Client
	Options tableparse.Options
	DryRun  bool
	Report  Report
	// Terminal receives the progress bar. It may be nil.
	Terminal io.Writer

	tenant  tenant.Tenant
	summary Summary
}

// itemResult is the batch route's result for one item.
type itemResult struct {
	StatusCode int `json:"status_code"`
	Settlement struct {
		Status        settlement.Status      `json:"status"`
		FailureReason settlement.Failure     `json:"failure_reason"`
		Unapplied     []settlement.Unapplied `json:"unapplied_payments"`
	} `json:"settlement"`
	Problem *problem.Problem `json:"problem"`
}

// Run validates the whole file before it sends anything. order_id is the idempotency key, so an import can be repeated.
func (i *Importer) Run(ctx context.Context, source io.Reader) error {
	i.summary = Summary{DryRun: i.DryRun}
	err := i.importFile(ctx, source)
	if err != nil {
		i.summary.Error = err.Error()
	} else if i.summary.Rejected > 0 {
		err = ErrLinesRejected
	}
	return errors.Join(err, i.Report.WriteSummary(i.summary))
}

func (i *Importer) importFile(ctx context.Context, source io.Reader) (err error) {
	if i.tenant, err = apiclient.Call[tenant.Tenant](ctx, i.Client, http.MethodGet, "/tenant", nil); err != nil {
		return err
	}
	if err := i.tenant.TimeZone.Validate(); err != nil {
		return fmt.Errorf("the tenant's time zone %w", err)
	}
	file, err := tableparse.Open(source, i.Options, i.tenant.TimeZone.Location(), time.Now())
	if err != nil {
		return fmt.Errorf("nothing was imported:\n%w", err)
	}
	defer file.Close()
	i.summary.Notes = file.Notes

	bar := progressBar{terminal: i.Terminal, total: file.RowCount}
	defer bar.clear()
	bar.advance(0)
	// Sequential batches preserve the file's order, which determines the orders that a wallet's balance pays for.
	batch := make([]tableparse.Row, 0, saga.MaxBatchWeight)
	for row, err := range file.Rows() {
		if err != nil {
			return err
		}
		if batch = append(batch, row); len(batch) < cap(batch) && bar.done+len(batch) < file.RowCount {
			continue
		}
		results, err := i.sendBatch(ctx, batch)
		if err != nil {
			return fmt.Errorf("stopped at line %d; import the file again to finish: %w", batch[0].Line, err)
		}
		bar.clear()
		i.recordResults(batch, results)
		bar.advance(len(batch))
		batch = batch[:0]
	}
	return nil
}

func isSendable(row tableparse.Row) bool { return row.Problem == nil && row.Skipped == "" }

// sendBatch returns a result for each sendable row. In a dry run, the results are predicted.
func (i *Importer) sendBatch(ctx context.Context, batch []tableparse.Row) ([]itemResult, error) {
	var items []settlement.Request
	for _, row := range batch {
		if isSendable(row) {
			items = append(items, row.Request)
		}
	}
	if i.DryRun || len(items) == 0 {
		return predictResults(batch), ctx.Err()
	}
	response, err := apiclient.Call[struct {
		Results []itemResult `json:"results"`
	}](ctx, i.Client, http.MethodPost, "/settlement-batches", apiclient.Object{"items": items})
	if err == nil && len(response.Results) != len(items) {
		err = fmt.Errorf("the server returned %d results for %d items", len(response.Results), len(items))
	}
	return response.Results, err
}

// predictResults assumes that each order is new unless the file repeats it, and that each wallet has enough funds.
func predictResults(batch []tableparse.Row) []itemResult {
	var results []itemResult
	for _, row := range batch {
		if !isSendable(row) {
			continue
		}
		var predicted itemResult
		switch request := row.Request; {
		case row.IsDuplicate:
			predicted.StatusCode = http.StatusOK
		case request.Method == settlement.COD:
			predicted.Settlement.Status = settlement.CODPending
		case request.Method == settlement.Gateway && request.GatewayRef == "":
			predicted.Settlement.Status = settlement.AwaitingGateway
		default:
			predicted.Settlement.Status = settlement.Settled
		}
		results = append(results, predicted)
	}
	return results
}

// isUnapplied reports whether the capture gatewayRef was credited to the customer's wallet and did not settle the order.
func (r itemResult) isUnapplied(gatewayRef ident.ID) bool {
	return gatewayRef != "" && slices.ContainsFunc(r.Settlement.Unapplied, func(payment settlement.Unapplied) bool { return payment.GatewayRef == gatewayRef })
}

func (i *Importer) recordResults(batch []tableparse.Row, results []itemResult) {
	for _, row := range batch {
		outcome := itemResult{Problem: row.Problem}
		if isSendable(row) {
			outcome, results = results[0], results[1:]
		}
		line := LineResult{Line: row.Line, OrderID: row.Request.OrderID}
		switch {
		case row.Skipped != "":
			i.summary.Skipped++
			line.Outcome, line.Detail = Skipped, row.Skipped
		case outcome.Problem != nil:
			i.summary.Rejected++
			line.Outcome, line.Code, line.Field, line.Detail = Rejected, outcome.Problem.Code, outcome.Problem.Field, outcome.Problem.Detail
		default:
			i.recordAccepted(row.Request, outcome)
		}
		if outcome.Settlement.Status == settlement.Failed {
			i.summary.Failed++
			line.Outcome, line.Code = Failed, problem.Code(outcome.Settlement.FailureReason)
			line.Detail = "the order is recorded, but its payment failed: " + string(line.Code)
		}
		if outcome.isUnapplied(row.Request.GatewayRef) {
			i.summary.Unapplied++
			line.Outcome = Unapplied
			line.Detail = fmt.Sprintf("gateway_ref %q did not settle the order, and was credited to the customer's wallet", row.Request.GatewayRef)
		}
		if line.Outcome != "" {
			i.Report.WriteLine(line)
		}
	}
}

func (i *Importer) recordAccepted(request settlement.Request, outcome itemResult) {
	switch outcome.StatusCode {
	case http.StatusOK:
		i.summary.Duplicates++
		return
	case http.StatusCreated:
		i.summary.Created++
	default:
		i.summary.Valid++
	}
	if !request.OccurredAt.IsZero() && i.tenant.ToDate(time.Time(request.OccurredAt)) <= i.tenant.ClosedThrough {
		i.summary.InClosedMonths++
	}
	i.summary.addOrder(request, outcome.Settlement.Status)
}
