package db

import (
	"context"
	"time"

	"github.com/reckon-ledger/reckon/internal/domain/books"
	"github.com/reckon-ledger/reckon/internal/domain/saga"
)

const (
	// overdueThreshold is longer than the interval of the sweep that restarts lost workflow executions.
	overdueThreshold  = 2 * time.Minute
	recentAlertWindow = time.Hour
)

var (
	selectOpenSagaStats = mustGetStatement("OpenSagaStats")
	selectAlertStats    = mustGetStatement("AlertStats")
	selectQueueStats    = mustGetStatement("QueueStats")
)

// Stats are counts over all tenants, for monitoring.
type Stats struct {
	UnsealedEntries int64
	QueuedSignals   int64
	OpenSagas       []OpenSagaCount
	Alerts          []AlertCount
}

// OpenSagaCount is the number of a saga's open entities, and of those more than overdueThreshold past their deadline.
type OpenSagaCount struct {
	Saga       saga.Name
	Open, Late int64
}

// AlertCount is the number of alerts of one kind raised within recentAlertWindow.
type AlertCount struct {
	Kind   books.AlertKind
	Raised int64
}

// GetStats reads the counts.
func (s *Store) GetStats(ctx context.Context) (*Stats, error) {
	stats, err := queryRow[Stats](ctx, s, books.ErrInvariantViolation, selectQueueStats)
	if err != nil {
		return nil, err
	}
	if stats.OpenSagas, err = queryRows[OpenSagaCount](ctx, s, selectOpenSagaStats, s.Now().Add(-overdueThreshold)); err != nil {
		return nil, err
	}
	stats.Alerts, err = queryRows[AlertCount](ctx, s, selectAlertStats, s.Now().Add(-recentAlertWindow))
	return stats, err
}
