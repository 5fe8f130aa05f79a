package check

import (
	"fmt"
	"net/netip"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// sighting is another machine's row, and where it is.
type sighting struct {
	*join.Row
	at *place
}

func (c *checker) sightings(rows []join.Row) []sighting {
	seen := make([]sighting, 0, len(rows))
	for i := range rows {
		row := &rows[i]
		// A published entry is the router answering for somebody. One whose
		// interface has gone is nowhere.
		if row.State == join.StateLocal || row.State == join.StateIncomplete || row.Flags&join.Published != 0 ||
			row.Interface == nil && c.reading.Interfaces != nil {
			continue
		}
		at := c.places.of(row.Circuit(), row.Interface, row.Index)
		if row.Learned() || row.State == join.StatePeer {
			at.heard = true
			c.learned++
		}
		seen = append(seen, sighting{row, at})
	}
	return seen
}

type ethernet [6]byte

func (c *checker) conflicts(seen []sighting) {
	byIP := func(s sighting) (netip.Addr, bool) { return s.IP, !s.IP.IsLinkLocalUnicast() }
	for _, group := range scattered(seen, byIP) {
		c.report(DuplicateIP, group, fmt.Sprintf("%v is on %s", group[0].IP, placesOf(group)))
	}
	byMAC := func(s sighting) (ethernet, bool) {
		if len(s.MAC) != len(ethernet{}) {
			return ethernet{}, false
		}
		return ethernet(s.MAC), !isVirtual(s.MAC)
	}
	for _, group := range scattered(seen, byMAC) {
		c.report(DuplicateMAC, group, fmt.Sprintf("%v is on %s", group[0].MAC, placesOf(group)))
	}
	c.crowds(seen)
}

// isVirtual reports whether a MAC belongs to CARP or VRRP, where many routers
// share one by design.
func isVirtual(mac parse.MAC) bool {
	return string(mac[:4]) == "\x00\x00\x5e\x00" && (mac[4] == 1 || mac[4] == 2)
}

// scattered returns the sightings of each key that is in more than one place.
func scattered[K comparable](seen []sighting, keyOf func(sighting) (K, bool)) [][]sighting {
	first, groupOf := make(map[K]*place, len(seen)), map[K]int{}
	for _, s := range seen {
		key, counts := keyOf(s)
		if !counts {
			continue
		}
		if at, known := first[key]; !known {
			first[key] = s.at
		} else if _, grouped := groupOf[key]; at != s.at && !grouped {
			groupOf[key] = len(groupOf)
		}
	}
	groups := make([][]sighting, len(groupOf))
	for _, s := range seen {
		key, counts := keyOf(s)
		if i, grouped := groupOf[key]; grouped && counts {
			groups[i] = append(groups[i], s)
		}
	}
	return groups
}

func (c *checker) crowds(seen []sighting) {
	type presence struct {
		at  *place
		mac ethernet
	}
	present := make(map[presence]bool, len(seen))
	for _, s := range seen {
		if len(s.MAC) == len(ethernet{}) && !present[presence{s.at, ethernet(s.MAC)}] {
			present[presence{s.at, ethernet(s.MAC)}] = true
			s.at.macs++
		}
	}
	crowded := map[*place][]sighting{}
	for _, s := range seen {
		if s.at.macs > c.MaxMACs {
			crowded[s.at] = append(crowded[s.at], s)
		}
	}
	for _, at := range c.places.list {
		if at.macs > c.MaxMACs {
			c.report(ManyMACs, crowded[at], fmt.Sprintf("%s has %d MACs, more than %d", at.name, at.macs, c.MaxMACs))
		}
	}
}

func placesOf(group []sighting) string {
	var names []string
	for _, s := range group {
		names = append(names, s.at.name)
	}
	return few(distinct(names))
}

func (c *checker) report(kind Kind, group []sighting, message string) {
	each := func(text func(sighting) string) []string {
		texts := make([]string, len(group))
		for i, s := range group {
			texts[i] = text(s)
		}
		return distinct(texts)
	}
	c.Findings = append(c.Findings, Finding{
		Kind: kind, Message: message,
		IPs:        each(func(s sighting) string { return s.IP.String() }),
		MACs:       each(func(s sighting) string { return s.MAC.String() }),
		Interfaces: each(func(s sighting) string { return string(s.InterfaceName()) }),
		Nodes:      each(func(s sighting) string { return nodeName(s.Port) }),
	})
}
