package main

import (
	"time"

	"golang.org/x/sys/unix"
)

// Shorter absences are interrupts, or the two clocks' disagreement.
const leastAbsence = 50 * time.Microsecond

// A stopwatch leaves out the time for which another program had the CPU, as the Rust runners' does.
type stopwatch struct {
	cpu  time.Duration
	wall time.Time
}

// Some sandboxes count CPU time in ticks, and would make a short call look free.
var cpuClockIsFine = func() bool {
	for range 3 {
		before, start := processCPU(), time.Now()
		for time.Since(start) < 5*time.Microsecond {
		}
		if processCPU() <= before {
			return false
		}
	}
	return true
}()

func begin() stopwatch { return stopwatch{processCPU(), time.Now()} }

func (s stopwatch) elapsed() time.Duration {
	elapsed := time.Since(s.wall)
	if cpuClockIsFine && elapsed > leastAbsence {
		if onCPU := processCPU() - s.cpu; elapsed-onCPU >= leastAbsence {
			return onCPU
		}
	}
	return elapsed
}

func processCPU() time.Duration {
	var now unix.Timespec
	if unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now) != nil {
		return 0
	}
	return time.Duration(now.Nano())
}
