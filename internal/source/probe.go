package source

import (
	"context"
	"net/netip"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Prober is a [Source] that can ask the lines themselves.
type Prober interface {
	// Probe returns a result for each target, also with an error. That of a target that was not asked has no IP.
	Probe(ctx context.Context, targets []Target) ([]join.Probe, error)
}

// Target is one address to ask for.
type Target struct {
	// Interface is the subscriber's, whose counter the answer should raise.
	Interface *join.Interface
	// Port has the circuit, and the protocols of its tags.
	Port         *ngbridge.Port
	SourceIP, IP netip.Addr
	// MAC is that of the address's entry, or nil.
	SourceMAC, MAC parse.MAC
	// Targets that share a Group other than 0 are asked only until one of them answers.
	Group int
}

// LineState is what links.json holds of CARP, of probes, and of a session that ended meanwhile.
type LineState struct {
	CARP   []join.CARP `json:"carp,omitempty"`
	Probes []Probe     `json:"probes,omitempty"`
	Ended  bool        `json:"ended,omitempty"`
}

// Probe is a [join.Probe] as a capture holds it.
type Probe struct {
	IP   netip.Addr `json:"ip"`
	MAC  MAC        `json:"mac,omitempty"`
	Lost bool       `json:"lost,omitempty"`
}

// AddProbes adds the answers that some interfaces have to a capture, and reports whether there were any.
func (c *Capture) AddProbes(interfaces *join.Interfaces) (added bool) {
	position := make(map[Text]int, len(c.Links))
	for at := range c.Links {
		position[c.Links[at].Name] = at
	}
	for ifc := range interfaces.All() {
		for _, p := range ifc.Probes() {
			at, listed := position[Text(ifc.Name)]
			if !listed {
				at = len(c.Links)
				position[Text(ifc.Name)], c.Links = at, append(c.Links, Link{Name: Text(ifc.Name)})
			}
			c.Links[at].Probes = append(c.Links[at].Probes, Probe{p.IP, MAC(p.MAC), p.Lost})
			added = true
		}
	}
	return added
}
