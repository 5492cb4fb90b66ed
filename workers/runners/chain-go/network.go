package main

import "math"

// The model of the link between two processes. Times are in nanoseconds.

func (f factors) packets(size int) int { return (size + f.MTU - 1) / f.MTU }

// sendingTime is how long the sender's link is busy, lost packets included.
func (f factors) sendingTime(size int) float64 {
	if f.BandwidthKbps == 0 {
		return 0
	}
	return float64(size) * 8e6 / f.BandwidthKbps / (1 - f.Loss)
}

// flightTime is half a round trip, and a whole one for each expected round of resending.
func (f factors) flightTime(size int) float64 {
	roundTrips := 0.5
	for stillLost := f.Loss; stillLost > 1e-15; stillLost *= f.Loss {
		roundTrips += 1 - math.Pow(1-stillLost, float64(f.packets(size)))
	}
	return roundTrips * f.RTTMs * 1e6
}

// firstFragmentingLength works from a message of size bytes that holds depth links.
func (f factors) firstFragmentingLength(size, depth, linkSize int) int {
	room := f.MTU - (size - depth*linkSize)
	return max(room, 0)/linkSize + 1
}
