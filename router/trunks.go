package router

import (
	"maps"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

// Trunk is an interface by which subscribers' frames leave the router.
type Trunk struct {
	Name string
	// Down says that it is switched off, or has no carrier.
	Down        bool
	Subscribers int
}

// Trunks returns the trunks in order of name. A card with no subscriber is one too if netgraph
// listens on it or takes calls there, since its sessions may all have ended. A spare card is not.
func (s *Snapshot) Trunks() []Trunk {
	byName := map[string]Trunk{}
	add := func(port *ngbridge.Port, subscribers int) {
		if name := port.Circuit.Trunk; port.Circuit.Known() {
			trunk := byName[name]
			byName[name] = Trunk{name, trunk.Down || port.Outage == ngbridge.TrunkDown, trunk.Subscribers + subscribers}
		}
	}
	for _, port := range s.PPPoEPorts {
		add(port, 0)
	}
	for line := range s.lines() {
		if !line.Infrastructure {
			add(line.Port, 1)
		} else if line.Port.Node != nil && line.Port.Node.Hooks > 0 {
			add(line.Port, 0)
		}
	}
	return sorting.Sorted(maps.Values(byName), func(a, b Trunk) int { return join.CompareNames(a.Name, b.Name) })
}
