package show

import (
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/query/key"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// nameIndex finds the keys that a name, MAC or circuit is exactly.
type nameIndex struct {
	// names is by the text in lower case, and macs by the bytes.
	names, macs map[string][]int
	// circuits is by the innermost tag, and has the circuits with none under noTag.
	circuits map[int][]int
}

const noTag = -1

func innermost(tags []uint16) int {
	if len(tags) == 0 {
		return noTag
	}
	return int(tags[len(tags)-1])
}

func indexNames(keys []key.Key) nameIndex {
	x := nameIndex{map[string][]int{}, map[string][]int{}, map[int][]int{}}
	for at, k := range keys {
		if k.Address.IsValid() {
			continue
		}
		name := strings.ToLower(k.Text)
		x.names[name] = append(x.names[name], at)
		if mac := string(k.MAC.Bytes()); k.MAC.Whole() {
			x.macs[mac] = append(x.macs[mac], at)
		}
		if k.Circuit != nil {
			x.circuits[innermost(k.Circuit.Tags)] = append(x.circuits[innermost(k.Circuit.Tags)], at)
		}
	}
	return x
}

// byName matches whole names, words of descriptions, MACs and circuits.
func (f *finder) byName() {
	x := indexNames(f.keys)
	if len(x.names) == 0 {
		return
	}
	for i := range f.subscribers {
		sub := &f.subscribers[i]
		eachName(sub, func(name string) {
			for _, at := range x.names[strings.ToLower(name)] {
				if f.keys[at].Text == name {
					f.add(at, match{Subscriber: sub})
				} else {
					f.add(at, match{Subscriber: sub, rank: otherCase})
				}
			}
		})
		if len(x.macs) > 0 {
			eachMAC(sub, func(mac parse.MAC) {
				for _, at := range x.macs[string(mac)] {
					f.add(at, match{Subscriber: sub})
				}
			})
		}
		for _, at := range x.circuits[innermost(sub.Port.Circuit.Tags)] {
			if !sub.Infrastructure && f.keys[at].Circuit.Is(sub.Port.Circuit) {
				f.add(at, match{Subscriber: sub})
			}
		}
	}
}

func eachName(sub *router.Subscriber, visit func(string)) {
	visit(string(sub.Interface.Name))
	if n := sub.Port.Node; n != nil {
		visit(n.Name)
		visit(n.ID.String())
		if n.Name == "" {
			visit(n.String())
		}
	}
	description := sub.Interface.Description()
	visit(strings.TrimSpace(description))
	for word := range key.Words(description) {
		visit(word)
	}
}

// eachMAC visits the MACs of other machines. The router's own is often the same on every interface.
func eachMAC(sub *router.Subscriber, visit func(parse.MAC)) {
	for i := range sub.Entries {
		if row := &sub.Entries[i]; len(row.MAC) > 0 && row.State != join.StateLocal {
			visit(row.MAC)
		}
	}
	for word := range key.Words(sub.Interface.Description()) {
		if mac := key.MACOf(word); mac != nil {
			visit(mac)
		}
	}
}

// byPart matches a key that fits nothing exactly.
func (f *finder) byPart(at int) {
	k := &f.keys[at]
	switch {
	case k.Address.IsValid():
		f.bySubnet(at)
		return
	case k.Prefix.IsValid():
		f.byPrefix(at)
		return
	}
	for i := range f.subscribers {
		sub := &f.subscribers[i]
		switch circuit := sub.Port.Circuit; {
		case !sub.Infrastructure && k.Circuit.Holds(circuit):
			f.add(at, match{Subscriber: sub, rank: within})
		case !sub.Infrastructure && passes(sub, k.Text):
			f.add(at, match{Subscriber: sub, rank: within, how: "the node " + k.Text + " on its path"})
		case k.Circuit.Is(circuit):
			f.add(at, match{Subscriber: sub, rank: unserved, how: "its circuit, which has no subscriber"})
		case k.MAC.Whole() && k.MAC.In(sub.Interface.MAC):
			f.add(at, match{Subscriber: sub, rank: ownAddress, how: "the router's own MAC"})
		case k.MAC != "":
			eachMAC(sub, func(mac parse.MAC) {
				if k.MAC.In(mac) {
					f.add(at, match{Subscriber: sub, rank: partOfMAC, how: "a part of the MAC " + mac.String()})
				}
			})
		}
	}
}

// passes reports whether a subscriber's frames go through the node with a name.
func passes(sub *router.Subscriber, name string) bool {
	for step := range sub.Port.Path() {
		if step.Node != nil && step.Node.Name == name {
			return true
		}
	}
	return false
}

// nearestCircuit returns the longest start of a circuit that exists, and the number of subscribers within it.
func nearestCircuit(c *key.Circuit, snaps []*router.Snapshot) (nearest ngbridge.Circuit, subscribers int) {
	for tags := len(c.Tags) - 1; tags >= 0 && (tags > 0 || c.Trunk != ""); tags-- {
		start := key.Circuit{Trunk: c.Trunk, Tags: slices.Clone(c.Tags[:tags])}
		for _, snap := range snaps {
			for sub := range snap.Subscribers() {
				if start.Holds(sub.Port.Circuit) {
					subscribers++
				}
			}
		}
		if subscribers > 0 {
			return ngbridge.Circuit(start), subscribers
		}
	}
	return ngbridge.Circuit{}, 0
}
