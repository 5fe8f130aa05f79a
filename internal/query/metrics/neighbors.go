package metrics

import (
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

var neighbors = &Metric{
	Name: "ngarp_neighbors", Type: Gauge, Labels: []string{"family", "state"},
	Help: "ARP and NDP entries, and peers of point-to-point interfaces.",
}

// countByState has a place for each state, of which [join.StatePeer] is the last.
type countByState [join.StatePeer + 1]uint64

// neighborSeries has every state, so that none vanishes with its last entry.
func neighborSeries(snap *router.Snapshot) (series []Series) {
	var ipv4, ipv6 countByState
	for i := range snap.Entries {
		// The peer of a session that has only IPv6 has no address, and counts as IPv6.
		if row := &snap.Entries[i]; row.IP.Is4() {
			ipv4[row.State]++
		} else {
			ipv6[row.State]++
		}
	}
	for _, family := range []struct {
		name   string
		table  part.Set
		counts *countByState
	}{{"ipv4", part.ARP, &ipv4}, {"ipv6", part.NDP, &ipv6}} {
		// The interfaces tell peers and the router's own entries, and the clocks tell expired ones.
		if !snap.Gaps.Whole(family.table | part.Interfaces | part.Clocks) {
			continue
		}
		for state, count := range family.counts {
			series = append(series, neighbors.series(count, family.name, join.State(state).String()))
		}
	}
	return series
}
