package check

import (
	"encoding/binary"
	"fmt"

	"github.com/ngarp/ngarp/internal/plumbing/keyindex"
	"github.com/ngarp/ngarp/parse"
)

const ethernetLength = 6

func (c *checker) conflicts(seen sightings) {
	index := keyindex.New(len(seen.rows))
	byIP := func(key []byte, at int) []byte {
		if ip := seen.rows[at].IP; !ip.IsLinkLocalUnicast() {
			key, _ = ip.AppendBinary(key) // it cannot fail
		}
		return key
	}
	for _, group := range scattered(seen, index, byIP) {
		c.report(DuplicateIP, group, fmt.Sprintf("%v is on %s", group[0].IP, placesOf(group)))
	}
	byMAC := func(key []byte, at int) []byte {
		if mac := seen.rows[at].MAC; len(mac) == ethernetLength && !isVirtual(mac) {
			key = append(key, mac...)
		}
		return key
	}
	for _, group := range scattered(seen, index, byMAC) {
		c.report(DuplicateMAC, group, fmt.Sprintf("%v is on %s", group[0].MAC, placesOf(group)))
	}
	c.crowds(seen, index)
}

// isVirtual reports whether a MAC belongs to CARP or VRRP, where many routers
// share one by design.
func isVirtual(mac parse.MAC) bool {
	return string(mac[:4]) == "\x00\x00\x5e\x00" && (mac[4] == 1 || mac[4] == 2)
}

// scattered returns the sightings of each key that is in more than one place.
func scattered(seen sightings, index *keyindex.Index, keyOf keyindex.KeyFunc) [][]sighting {
	var key []byte
	groupOf := map[string]int{}
	index.Reset(keyOf)
	for i, s := range seen.all() {
		if previous, held := index.Put(i); held && seen.get(previous).at != s.at {
			key = keyOf(key[:0], i)
			if _, grouped := groupOf[string(key)]; !grouped {
				groupOf[string(key)] = len(groupOf)
			}
		}
	}
	if len(groupOf) == 0 {
		return nil
	}
	groups := make([][]sighting, len(groupOf))
	for i, s := range seen.all() {
		key = keyOf(key[:0], i)
		if group, grouped := groupOf[string(key)]; grouped {
			groups[group] = append(groups[group], s)
		}
	}
	return groups
}

func (c *checker) crowds(seen sightings, index *keyindex.Index) {
	index.Reset(func(key []byte, at int) []byte {
		return binary.LittleEndian.AppendUint32(append(key, seen.rows[at].MAC...), uint32(seen.numbers[at]))
	})
	for i, s := range seen.all() {
		if len(s.MAC) != ethernetLength {
			continue
		}
		if _, counted := index.Put(i); !counted {
			s.at.macs++
		}
	}
	crowded := map[*place][]sighting{}
	for _, s := range seen.all() {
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
