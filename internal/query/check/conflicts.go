package check

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/ngarp/ngarp/internal/plumbing/keyindex"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

func duplicateIPs(e *evidence) (found []Finding) {
	byIP := func(key []byte, at int) []byte {
		// A link-local address is meant to be used again on each link.
		if ip := e.Entries[at].IP; !ip.IsLinkLocalUnicast() {
			key, _ = ip.AppendBinary(key) // AppendBinary cannot fail.
			// Each FIB is a network of its own. The FIB is left unread only for an
			// interface that no route outside FIB 0 leads to.
			if ifc := e.Entries[at].Interface; ifc != nil && ifc.FIB.Number != 0 {
				key = binary.LittleEndian.AppendUint16(key, ifc.FIB.Number)
			}
		}
		return key
	}
	for _, group := range e.inSeveralPlaces(byIP) {
		finding := aboutEntries(group, fmt.Sprintf("%v is on %s", group[0].IP, placesOf(group)))
		if !e.shareAFIB(group) {
			finding.Severity = Warning
			finding.Message += "; that is no conflict if they are in different FIBs, which ifconfig -a would show"
		}
		found = append(found, finding)
	}
	return found
}

// shareAFIB reports whether some entries with one FIB number are known to be in that FIB in two places.
func (e *evidence) shareAFIB(group []hostEntry) bool {
	if !slices.ContainsFunc(group, func(s hostEntry) bool { return s.Index != group[0].Index }) {
		return true // They are behind the members of one bridge.
	}
	known := slices.DeleteFunc(slices.Clone(group), func(s hostEntry) bool { return s.Interface == nil || !s.Interface.FIB.Known && !e.Live })
	return slices.ContainsFunc(known, func(s hostEntry) bool { return s.at != known[0].at })
}

func duplicateMACs(e *evidence) (found []Finding) {
	byMAC := func(key []byte, at int) []byte {
		if mac := e.Entries[at].MAC; len(mac) == parse.EthernetMACSize && !join.IsVirtual(mac) {
			key = append(key, mac...)
		}
		return key
	}
	for _, group := range e.inSeveralPlaces(byMAC) {
		found = append(found, aboutEntries(group, fmt.Sprintf("%v is on %s", group[0].MAC, placesOf(group))))
	}
	return found
}

// inSeveralPlaces returns the entries of each key that is in more than one place.
func (e *evidence) inSeveralPlaces(keyOf keyindex.KeyFunc) [][]hostEntry {
	var key []byte
	groupOf := map[string]int{}
	e.index.Reset(keyOf)
	for i, s := range e.hostEntries() {
		if previous, held := e.index.Put(i); held && e.hostEntry(previous).at != s.at {
			key = keyOf(key[:0], i)
			if _, grouped := groupOf[string(key)]; !grouped {
				groupOf[string(key)] = len(groupOf)
			}
		}
	}
	if len(groupOf) == 0 {
		return nil
	}
	groups := make([][]hostEntry, len(groupOf))
	for i, s := range e.hostEntries() {
		key = keyOf(key[:0], i)
		if group, grouped := groupOf[string(key)]; grouped {
			groups[group] = append(groups[group], s)
		}
	}
	return groups
}

func circuitsWithManyMACs(e *evidence) (found []Finding) {
	e.index.Reset(func(key []byte, at int) []byte {
		return binary.LittleEndian.AppendUint32(append(key, e.Entries[at].MAC...), uint32(e.placeOf[at]))
	})
	for i, s := range e.hostEntries() {
		if len(s.MAC) != parse.EthernetMACSize {
			continue
		}
		if _, counted := e.index.Put(i); !counted {
			s.at.macs++
		}
	}
	entriesAt := map[*place][]hostEntry{}
	for _, s := range e.hostEntries() {
		if s.at.macs > e.MaxMACs {
			entriesAt[s.at] = append(entriesAt[s.at], s)
		}
	}
	for _, at := range e.places.list {
		if at.macs > e.MaxMACs {
			found = append(found, aboutEntries(entriesAt[at], fmt.Sprintf("%s has %d MACs, more than %d", at.name, at.macs, e.MaxMACs)))
		}
	}
	return found
}

func placesOf(group []hostEntry) string {
	var names []string
	for _, s := range group {
		names = append(names, s.at.name)
	}
	const shown = 4
	return query.Few(distinct(names), shown, func(name string) string { return name })
}

func aboutEntries(group []hostEntry, message string) Finding {
	each := func(text func(hostEntry) string) []string {
		texts := make([]string, len(group))
		for i, s := range group {
			texts[i] = text(s)
		}
		return distinct(texts)
	}
	return Finding{
		Message:    message,
		IPs:        each(func(s hostEntry) string { return s.IP.String() }),
		MACs:       each(func(s hostEntry) string { return s.MAC.String() }),
		Interfaces: each(func(s hostEntry) string { return string(s.InterfaceName()) }),
		Nodes:      each(func(s hostEntry) string { return nodeName(s.Port) }),
	}
}
