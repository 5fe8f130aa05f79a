//go:build !race

package main

const raceAllocations, raceBytes = 0, 0
