package metrics

import (
	"slices"
	"strconv"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// trafficLabels has the interface's index because that alone is sure to differ. Two
// interfaces can have one name, and Prometheus refuses series that are the same.
var trafficLabels = []string{"interface", "ifindex", "description", "circuit", "trunk", "tag", "transport"}

var trafficMetrics = [...]*Metric{
	{Name: "ngarp_subscriber_receive_bytes_total", Type: Counter, Labels: trafficLabels, Help: "Bytes from a subscriber to the router."},
	{Name: "ngarp_subscriber_transmit_bytes_total", Type: Counter, Labels: trafficLabels, Help: "Bytes from the router to a subscriber."},
	{Name: "ngarp_subscriber_receive_packets_total", Type: Counter, Labels: trafficLabels, Help: "Packets from a subscriber to the router."},
	{Name: "ngarp_subscriber_transmit_packets_total", Type: Counter, Labels: trafficLabels, Help: "Packets from the router to a subscriber."},
	{Name: "ngarp_subscriber_receive_drops_total", Type: Counter, Labels: trafficLabels, Help: "Packets from a subscriber that its shapers dropped."},
	{Name: "ngarp_subscriber_transmit_drops_total", Type: Counter, Labels: trafficLabels, Help: "Packets to a subscriber that its shapers dropped."},
}

// traffic is one subscriber's labels, and its value for each of trafficMetrics.
type traffic struct {
	labels []string
	values [len(trafficMetrics)]uint64
	known  [len(trafficMetrics)]bool
}

func trafficOf(sub *router.Subscriber) traffic {
	ifc, circuit := sub.Interface, sub.Port.Place()
	counters, usage := ifc.Counters(), sub.Usage()
	return traffic{
		labels: []string{
			string(ifc.Name), strconv.Itoa(int(ifc.Index)), ifc.Description(),
			circuit.String(), circuit.Trunk, tagLabel(sub.Port.OuterTag()), sub.Port.Transport.String(),
		},
		values: [...]uint64{counters.InBytes, counters.OutBytes, counters.InPackets, counters.OutPackets, usage.In.Drops.Packets, usage.Out.Drops.Packets},
		known:  [...]bool{true, true, true, true, usage.In.Drops.Known, usage.Out.Drops.Known},
	}
}

func appendTraffic(series []Series, snap *router.Snapshot) []Series {
	all := make([]traffic, 0, snap.Interfaces.Len())
	for sub := range snap.Subscribers() {
		if sub.Interface.Knows(join.CountersFact) {
			all = append(all, trafficOf(&sub))
		}
	}
	series = slices.Grow(series, len(all)*len(trafficMetrics))
	for i, metric := range trafficMetrics {
		for _, one := range all {
			if one.known[i] {
				series = append(series, metric.series(one.values[i], one.labels...))
			}
		}
	}
	return series
}
