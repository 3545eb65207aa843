// Package telemetry provides Reckon's Prometheus metrics and OpenTelemetry traces. Neither ever contains an amount.
package telemetry

import (
	"net/http"
	"net/http/pprof"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

var (
	requestSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Name: "reckon_request_duration_seconds", Help: "Time taken to answer an API request.",
	}, []string{"route", "status"})
	batchItems = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Name: "reckon_group_items", Help: "Items created by one workflow run.", Buckets: prometheus.ExponentialBuckets(1, 4, 6),
	}, []string{"saga"})
	activityFailures = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "reckon_step_failures_total", Help: "Tries of a workflow's step that failed.",
	}, []string{"step"})
	unknownPayoutStatuses = promauto.NewCounter(prometheus.CounterOpts{
		Name: "reckon_unknown_payout_statuses_total", Help: "Payout events that nobody was told of, for their status is unknown.",
	})
)

// ObserveRequest records the duration and status of an API request.
func ObserveRequest(route string, status int, startedAt time.Time) {
	requestSeconds.WithLabelValues(route, strconv.Itoa(status)).Observe(time.Since(startedAt).Seconds())
}

// ObserveBatchSize records the item count of a batch.
func ObserveBatchSize(saga string, itemCount int) {
	batchItems.WithLabelValues(saga).Observe(float64(itemCount))
}

// CountActivityFailure records a failed activity attempt.
func CountActivityFailure(activity string) { activityFailures.WithLabelValues(activity).Inc() }

// CountUnknownPayoutStatus records a payout event that produced no notification because its status is unknown.
func CountUnknownPayoutStatus() { unknownPayoutStatuses.Inc() }

// NewHandler serves /metrics, from the default registry and collectors, and Go's profiles under /debug/pprof/.
func NewHandler(collectors ...prometheus.Collector) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors...)
	mux := http.NewServeMux()
	// Continue on error: the other metrics matter most during an outage that fails one collector.
	mux.Handle("/metrics", promhttp.HandlerFor(prometheus.Gatherers{prometheus.DefaultGatherer, registry}, promhttp.HandlerOpts{ErrorHandling: promhttp.ContinueOnError}))
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	return mux
}
