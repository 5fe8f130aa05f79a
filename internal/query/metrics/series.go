package metrics

// Type says how a monitoring system may compute with a metric.
type Type string

// These are the types, as Prometheus spells them.
const (
	Gauge   Type = "gauge"   // Gauge is a figure that goes up and down.
	Counter Type = "counter" // Counter only grows, until it starts again from zero.
)

// Metric is one kind of figure.
type Metric struct {
	Name string
	Type Type
	// Help is one line of plain text, with no backslash.
	Help string
	// Labels are the names of the labels that tell the metric's series apart.
	Labels []string
}

// Series is one figure.
type Series struct {
	Metric *Metric
	// Labels has a value for each of the metric's labels. A value may hold any bytes.
	Labels []string
	Value  uint64
}

func (m *Metric) series(value uint64, labels ...string) Series {
	return Series{Metric: m, Labels: labels, Value: value}
}

// oneIf returns the value by which Prometheus's conventions say yes or no.
func oneIf(yes bool) uint64 {
	if yes {
		return 1
	}
	return 0
}
