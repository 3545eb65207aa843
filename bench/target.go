package main

import "github.com/reckon-ledger/reckon/bench/load"

// metric is one of a row's figures.
type metric struct {
	name string
	of   func(load.Figures) float64
}

var (
	rate   = metric{"rate", func(f load.Figures) float64 { return f.Rate }}
	median = metric{"median", func(f load.Figures) float64 { return f.MedianMS }}
	p99    = metric{"p99", func(f load.Figures) float64 { return f.P99MS }}
	peak   = metric{"peak MB", func(f load.Figures) float64 { return f.PeakMB }}
	growth = metric{"worst growth", func(f load.Figures) float64 { return f.Growth }}
)

type bound string

const (
	atLeast bound = "≥"
	atMost  bound = "≤"
)

// target bounds a metric: as a multiple of a base row's, or, with no base row, outright.
type target struct {
	metric     metric
	bound      bound
	limit      float64
	baseRow    string
	baseMetric metric
}

func (m metric) atLeast(times float64, baseRow string) target {
	return target{metric: m, bound: atLeast, limit: times, baseRow: baseRow, baseMetric: m}
}

func (m metric) atMost(times float64, baseRow string) target {
	return target{metric: m, bound: atMost, limit: times, baseRow: baseRow, baseMetric: m}
}

func (m metric) within(limit float64) target { return target{metric: m, bound: atMost, limit: limit} }

// in reads another metric of the base row.
func (t target) in(baseMetric metric) target {
	t.baseMetric = baseMetric
	return t
}

type outcome string

const (
	met         outcome = "met"
	missed      outcome = "missed"
	notMeasured outcome = "not measured"
)

type verdict struct {
	Row     string  `json:"row"`
	Measure string  `json:"measure"`
	Value   float64 `json:"value,omitempty"`
	Bound   bound   `json:"bound"`
	Limit   float64 `json:"limit"`
	Outcome outcome `json:"outcome"`
}

// judge never passes a row in which an operation failed, nor holds one against such a base.
func (t target) judge(rowName string, measured map[string]load.Figures) verdict {
	v := verdict{Row: rowName, Measure: t.metric.name, Bound: t.bound, Limit: t.limit, Outcome: notMeasured}
	own, base := measured[rowName], 1.0
	if t.baseRow != "" {
		v.Measure += " ÷ " + t.baseRow + " " + t.baseMetric.name
		base = t.baseMetric.of(measured[t.baseRow])
	}
	baseFailed := t.baseRow != rowName && measured[t.baseRow].Failed > 0
	if t.metric.of(own) == 0 || base == 0 || baseFailed {
		return v
	}
	v.Value, v.Outcome = t.metric.of(own)/base, missed
	if own.Failed == 0 && (t.bound == atLeast && v.Value >= t.limit || t.bound == atMost && v.Value <= t.limit) {
		v.Outcome = met
	}
	return v
}
