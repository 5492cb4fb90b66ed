package main

import (
	"testing"
	"time"
)

func TestOnlyLongAbsencesAreLeftOut(t *testing.T) {
	for _, each := range []struct {
		what                        string
		earlier, elapsed, cpu, want time.Duration // microseconds
	}{
		{"a slow call that kept the CPU", 0, 5000, 4990, 5000},
		{"a short absence", 0, 5000, 4500, 5000},
		{"another program's turn", 0, 3070, 70, 70},
		{"a turn after earlier calls", 400, 3120, 520, 120},
		{"a turn after earlier calls with an absence of their own", 900, 3120, 520, 100},
	} {
		const unit = time.Microsecond
		read := time.Now()
		watch := stopwatch{cpu: time.Second, read: read, started: read.Add(each.earlier * unit), quickest: 100 * unit}
		if got := watch.withoutAbsence(each.elapsed*unit, time.Second+each.cpu*unit); got != each.want*unit {
			t.Errorf("%s: %v, not %v", each.what, got, each.want*unit)
		}
	}
}
