package app

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const scrapeTimeout = 5 * time.Second

var (
	readyGauge          = prometheus.NewDesc("reckon_ready", "1 while the process can take requests that move money.", nil, nil)
	unsealedGauge       = prometheus.NewDesc("reckon_unsealed_entries", "Journal entries not yet in the totals and the hash chain.", nil, nil)
	pendingSignalsGauge = prometheus.NewDesc("reckon_queued_wakes", "Records whose runs have yet to be started, or told of a change.", nil, nil)
	openSagasGauge      = prometheus.NewDesc("reckon_waiting_records", "Records that wait for a person or a provider.", []string{"saga"}, nil)
	overdueSagasGauge   = prometheus.NewDesc("reckon_late_records", "Waiting records whose timer should have fired over two minutes ago.", []string{"saga"}, nil)
	alertsGauge         = prometheus.NewDesc("reckon_recent_alerts", "Alerts raised in the last hour.", []string{"kind"}, nil)

	consumerLabels   = []string{"tenant", "consumer"}
	pendingGauge     = prometheus.NewDesc("reckon_consumer_pending_events", "Events that a consumer has yet to take.", consumerLabels, nil)
	deadLettersGauge = prometheus.NewDesc("reckon_consumer_dead_letters", "Dead letters that have not been replayed.", consumerLabels, nil)
	lagGauge         = prometheus.NewDesc("reckon_consumer_lag_seconds", "How long a consumer's oldest pending event has waited.", consumerLabels, nil)
)

// gaugeCollector queries the database on each scrape, so every replica reports the same values.
type gaugeCollector struct{ *App }

// Describe sends no descriptors, which makes this an unchecked collector with a dynamic set of series.
func (gaugeCollector) Describe(chan<- *prometheus.Desc) {}

func (g gaugeCollector) Collect(metrics chan<- prometheus.Metric) {
	report := func(gauge *prometheus.Desc, value int64, labels ...string) {
		metrics <- prometheus.MustNewConstMetric(gauge, prometheus.GaugeValue, float64(value), labels...)
	}
	if g.CheckReady() == nil {
		report(readyGauge, 1)
	} else {
		report(readyGauge, 0)
	}
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	if err := g.collectStoreGauges(ctx, report); err != nil {
		metrics <- prometheus.NewInvalidMetric(unsealedGauge, err)
	}
}

func (g gaugeCollector) collectStoreGauges(ctx context.Context, report func(*prometheus.Desc, int64, ...string)) error {
	stats, err := g.Store.GetStats(ctx)
	if err != nil {
		return err
	}
	report(unsealedGauge, stats.UnsealedEntries)
	report(pendingSignalsGauge, stats.QueuedSignals)
	for _, sagaCounts := range stats.OpenSagas {
		report(openSagasGauge, sagaCounts.Open, string(sagaCounts.Saga))
		report(overdueSagasGauge, sagaCounts.Late, string(sagaCounts.Saga))
	}
	for _, alerts := range stats.Alerts {
		report(alertsGauge, alerts.Raised, string(alerts.Kind))
	}
	tenants, err := g.Store.ListTenants(ctx)
	if err != nil {
		return err
	}
	for _, owner := range tenants {
		backlogs, err := g.Store.ListBacklogs(ctx, owner.TenantID)
		if err != nil {
			return err
		}
		for _, backlog := range backlogs {
			labels := []string{owner.TenantID.String(), string(backlog.Name)}
			report(pendingGauge, backlog.Pending, labels...)
			report(deadLettersGauge, backlog.Dead, labels...)
			report(lagGauge, backlog.OldestAgeSeconds, labels...)
		}
	}
	return nil
}
