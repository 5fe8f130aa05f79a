//go:build !race

package capture_test

const raceBytes = 0
