package main

import (
	"slices"
	"strconv"
	"time"
)

type series struct {
	Metric string `json:"metric"`
	Unit   string `json:"unit"`
	Values []int  `json:"values"`
}

// A recorder holds the samples and checks of one slice.
type recorder struct {
	series    []series
	held      map[string]bool // whether a check has held every time
	warmingUp bool
	watch     stopwatch
}

func (r *recorder) record(metric, unit string, value int) {
	if r.warmingUp {
		return
	}
	index := slices.IndexFunc(r.series, func(each series) bool { return each.Metric == metric })
	if index < 0 {
		index, r.series = len(r.series), append(r.series, series{Metric: metric, Unit: unit})
	}
	r.series[index].Values = append(r.series[index].Values, value)
}

func (r *recorder) time(metric string, elapsed time.Duration) {
	r.record(metric, "ns", int(elapsed))
}

func (r *recorder) check(what string, holds bool) {
	if r.held == nil {
		r.held = map[string]bool{}
	}
	before, seen := r.held[what]
	r.held[what] = holds && (before || !seen)
}

func (r *recorder) checks() []object {
	checks := []object{}
	for what, held := range r.held {
		checks = append(checks, object{"what": what, "expected": "true", "actual": strconv.FormatBool(held)})
	}
	return checks
}
