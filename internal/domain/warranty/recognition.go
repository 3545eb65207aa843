package warranty

import (
	"cmp"
	"time"

	"github.com/google/uuid"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/calendar"
	"github.com/reckon-ledger/reckon/internal/domain/ident"
	"github.com/reckon-ledger/reckon/internal/domain/period"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
	"github.com/reckon-ledger/reckon/internal/domain/validate"
)

const (
	// RecognitionSaga is the saga name of revenue recognition.
	RecognitionSaga saga.Name = "recognition"
	// PageSize is the maximum number of warranties per transaction. A transaction also stops once it has this many events.
	PageSize = 2000
)

// RecognitionRequest recognises every month that ended in or before Period.
type RecognitionRequest struct {
	Period calendar.Month `json:"period" example:"2026-12"`
}

// Saga returns the request's saga name.
func (RecognitionRequest) Saga() saga.Name { return RecognitionSaga }

// Key returns the period.
func (r RecognitionRequest) Key() ident.ID { return ident.ID(r.Period) }

// NewRecognitionRef returns the reference to a period's RecognitionRun.
func NewRecognitionRef(tenantID uuid.UUID, period calendar.Month) saga.Ref {
	return saga.Ref{Saga: RecognitionSaga, TenantID: tenantID, ID: ident.ID(period)}
}

// ScheduleTrigger is one action of the monthly Temporal Schedule, which may start later than ScheduledAt.
type ScheduleTrigger struct {
	TenantID    uuid.UUID `json:"tenant_id"`
	ScheduledAt time.Time `json:"scheduled_at"`
}

// GetPeriod returns the month before the one that contains ScheduledAt in zone.
func (t ScheduleTrigger) GetPeriod(zone *time.Location) calendar.Month {
	return calendar.ToDate(t.ScheduledAt, zone).Month().AddMonths(-1)
}

// RunStatus indicates whether a RecognitionRun has months left to post.
type RunStatus string

// The statuses. A completed RecognitionRun that is requested again is running while it has more to post.
const (
	RunRunning   RunStatus = "running"
	RunCompleted RunStatus = "completed"
)

// Values lists the statuses.
func (RunStatus) Values() []string { return validate.ToStrings(RunRunning, RunCompleted) }

// RecognitionRun accumulates the recognition of one period, across all requests for it.
type RecognitionRun struct {
	RecognitionRequest
	Status     RunStatus `json:"status"`
	Warranties int       `json:"warranties" doc:"How many warranties had months to recognise."`
	Months     int       `json:"months" doc:"How many calendar months those were."`
	books.AuditFields
}

// GetState is open while the RecognitionRun has months left to post.
func (r *RecognitionRun) GetState() saga.State {
	if r.Status == RunRunning {
		return saga.State{Status: saga.Status(r.Status), IsOpen: true, HasPendingWork: true, Description: "recognising warranty revenue"}
	}
	return saga.State{Status: saga.Status(r.Status), Description: string(r.Status)}
}

// ResumeRecognition returns run, or creates the period's RecognitionRun if run is nil. Pages with no API key of their
// own are attributed to the key that started the recognition.
func ResumeRecognition(uow *books.UnitOfWork, r RecognitionRequest, run *RecognitionRun) (*RecognitionRun, error) {
	if run != nil {
		if run.Status == RunRunning {
			uow.Origin.KeyID = cmp.Or(uow.Origin.KeyID, run.UpdatedBy)
		}
		return run, nil
	}
	if invalid := validate.Request(&r, uow.Now); invalid != nil {
		return nil, invalid
	}
	if err := period.CheckFinished(r.Period, uow.Tenant, uow.Now); err != nil {
		return nil, err
	}
	run = &RecognitionRun{RecognitionRequest: r}
	uow.Create(run)
	return run, nil
}

// Recognize posts the due months of a page of warranties, and returns the warranties that it processed.
func (r *RecognitionRun) Recognize(uow *books.UnitOfWork, due []Deferral) []Deferral {
	lastDay := r.Period.LastDay()
	processed := processPage(uow, due, func(d *Deferral) { r.Months += d.RecognizeThrough(uow, lastDay) })
	r.Status, r.Warranties = RunCompleted, r.Warranties+len(processed)
	if len(processed) < len(due) || len(due) == PageSize {
		r.Status = RunRunning
	}
	return processed
}

// Sweep applies expiry and maintenance reminders to a page of warranties, and returns the warranties that it processed.
func Sweep(uow *books.UnitOfWork, due []Warranty) []Warranty {
	return processPage(uow, due, func(w *Warranty) {
		w.sweep(uow)
		uow.Update(w)
	})
}

// processPage calls process for each element of due, and returns those processed. It stops at PageSize events, which
// bounds the transaction when warranties have a backlog of many months.
func processPage[T any](uow *books.UnitOfWork, due []T, process func(*T)) (processed []T) {
	for i := range due {
		if len(uow.Events) >= PageSize {
			return due[:i]
		}
		process(&due[i])
	}
	return due
}
