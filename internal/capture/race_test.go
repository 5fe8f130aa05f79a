//go:build race

package capture_test

// raceBytes widens a bound for the race detector alone, under which archive/tar allocates more for each member.
const raceBytes = 76 << 20
