package main

import "strconv"

type metric struct {
	name, unit, source string
	// Its part, if it is not the whole.
	dimension, share string
}

func measured(name, unit string) metric { return metric{name: name, unit: unit, source: "measured"} }
func modelled(name, unit string) metric { return metric{name: name, unit: unit, source: "modelled"} }

func (m metric) part(dimension, share string) metric {
	m.dimension, m.share = dimension, share
	return m
}

type series struct {
	Metric string            `json:"metric"`
	Unit   string            `json:"unit"`
	Source string            `json:"source"`
	Part   map[string]string `json:"part,omitempty"`
	Values []float64         `json:"values"`
}

// The worker fails a case unless the two sides of each check are equal.
type check struct {
	What     string `json:"what"`
	Expected string `json:"expected"`
	Actual   string `json:"actual"`
}

// A recorder holds the samples and checks of one slice.
type recorder struct {
	series   []*series
	byMetric map[metric]*series
	checks   []check
}

func record[Value ~int | ~int64 | ~float64](r *recorder, m metric, value Value) {
	kept := r.byMetric[m]
	if kept == nil {
		kept = &series{Metric: m.name, Unit: m.unit, Source: m.source}
		if m.dimension != "" {
			kept.Part = map[string]string{m.dimension: m.share}
		}
		r.byMetric[m], r.series = kept, append(r.series, kept)
	}
	kept.Values = append(kept.Values, float64(value))
}

func (r *recorder) checkThat(what string, holds bool) {
	r.checks = append(r.checks, check{what, "true", strconv.FormatBool(holds)})
}
