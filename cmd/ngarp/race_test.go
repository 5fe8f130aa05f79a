//go:build race

package main

// The race detector empties pools at random, and keeps the compiler from saving
// some allocations. These widen the tests' bounds for it alone.
const (
	raceAllocations = 900
	raceBytes       = 16 << 20
)
