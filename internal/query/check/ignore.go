package check

import (
	"slices"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

// ignoredSet is whom the keys of [Options.Ignore] find.
type ignoredSet struct {
	keys       match.Keys
	interfaces map[*join.Interface]bool
	// unused has the keys that find nobody.
	unused []string
}

func findIgnored(snap *router.Snapshot, o Options) *ignoredSet {
	selection, _ := router.Keys(o.Ignore...) // Validate has refused a bad key.
	set := &ignoredSet{keys: selection.Keys, interfaces: map[*join.Interface]bool{}}
	if len(o.Ignore) == 0 {
		return set
	}
	searched := snap.Searchable()
	for at, matches := range set.keys.Find(searched) {
		key, used := &set.keys.All()[at], len(matches) > 0
		for _, m := range matches {
			set.interfaces[m.Interface] = true
		}
		// An unplugged subscriber may have no circuit, and a PPPoE server's circuit no subscriber.
		for i := 0; i < len(searched.Lines) && key.Circuit != nil; i++ {
			if line := &searched.Lines[i]; line.Port.Unplugged != "" && holds(key, line.Port) {
				set.interfaces[line.Interface], used = true, true
			}
		}
		if !used && !slices.ContainsFunc(snap.PPPoEPorts, func(port *ngbridge.Port) bool { return holds(key, port) }) {
			set.unused = append(set.unused, key.Text)
		}
	}
	return set
}

func holds(key *match.Key, port *ngbridge.Port) bool {
	return key.Circuit != nil && key.Circuit.Holds(port.Place())
}

func (s *ignoredSet) has(ifc *join.Interface) bool { return s.interfaces[ifc] }

// hasPort reports whether a key is a circuit that holds a port.
func (s *ignoredSet) hasPort(port *ngbridge.Port) bool {
	return slices.ContainsFunc(s.keys.All(), func(key match.Key) bool { return holds(&key, port) })
}
