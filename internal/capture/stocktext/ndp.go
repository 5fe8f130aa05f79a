package stocktext

import (
	"bytes"
	"math"
	"strings"

	"github.com/ngarp/ngarp/parse"
)

// readNDP reads ndp's heading, or a line such as
//
//	fe80::5eff:fe10:14%cust30   02:00:5e:10:00:14 cust30 23h41m7s  S R
func (r *reader) readNDP(text []byte) bool {
	address, rest := firstWord(text)
	if string(address) == "Neighbor" {
		// FreeBSD 14 heads the last two columns "1s 5s" by mistake.
		switch string(bytes.Join(bytes.Fields(rest), []byte(" "))) {
		case "Linklayer Address Netif Expire S Flags", "Linklayer Address Netif Expire 1s 5s":
			r.noteListing(NDP)
			r.enter(NDP)
			return true
		}
		return false
	}
	var n neighbor
	for !parseNDPColumns(rest, &n) {
		// The zone is an interface's name, which can hold blanks.
		_, rest = firstWord(rest)
		if len(rest) == 0 || !has(address, "%") || len(text)-len(rest) > len(address)+2*longestName {
			return false
		}
	}
	ip, ok := parseIPv6(address)
	if ok {
		n.ip = ip
		r.addNeighbor(NDP, &n)
	}
	return ok
}

// parseNDPColumns reads the columns after the address.
func parseNDPColumns(text []byte, n *neighbor) (ok bool) {
	*n = neighbor{}
	link, text := firstWord(text)
	if !n.mac.parse(link) {
		return false
	}
	// The rest is read from its end, because an interface's name can hold blanks.
	text, word := lastWord(text)
	if probes, isCount := number(word, 10, math.MaxUint16); isCount {
		n.probes = uint16(probes)
		text, word = lastWord(text)
	}
	// An R is a flag and not the state if another single letter comes before it.
	if rest, before := lastWord(text); len(before) == 1 {
		if _, expiry := lastWord(rest); isNDPLifetime(expiry) {
			n.marks, ok = parseNDPFlags(word)
			if !ok {
				return false
			}
			text, word = rest, before
		}
	}
	n.state, ok = ndpStates[string(word)]
	if !ok {
		return false
	}
	n.interfaceName, word = lastWord(text)
	n.left, ok = parseNDPLifetime(word)
	return ok && len(n.interfaceName) > 0 && len(n.interfaceName) <= longestName
}

func parseNDPFlags(word []byte) (m marks, ok bool) {
	word, ok = bytes.CutPrefix(word, []byte("R"))
	if ok {
		m |= isRouter
	}
	word, ok = bytes.CutPrefix(word, []byte("p"))
	if ok {
		m |= published
	}
	return m, len(word) == 0
}

// ndpStates has the state for each of ndp's letters. The kernel's own dump has no number for a failed or an unknown state.
var ndpStates = map[string]parse.NDState{
	"N": parse.NDNoState, "R": parse.NDReachable, "S": parse.NDStale, "D": parse.NDDelay, "P": parse.NDProbe,
	"I": parse.NDIncomplete, "F": parse.NDIncomplete, "W": parse.NDIncomplete, "?": parse.NDIncomplete,
}

func isNDPLifetime(word []byte) bool {
	_, ok := parseNDPLifetime(word)
	return ok
}

// parseNDPLifetime reads a time such as 23h41m7s.
func parseNDPLifetime(word []byte) (_ lifetime, ok bool) {
	const columnWidth = 9
	switch string(word) {
	case "permanent":
		return permanent, true
	case "expired":
		return 0, true
	case "?":
		return unknownLifetime, true
	}
	var seconds uint64
	for rest := word; len(rest) > 0; {
		at := bytes.IndexAny(rest, "dhms")
		if at < 0 {
			at = len(rest)
		}
		count, ok := number(rest[:at], 10, math.MaxUint16)
		if !ok || at == len(rest) {
			// ndp cuts a time of more than a day to fit its column.
			return unknownLifetime, ok && len(word) == columnWidth
		}
		seconds += count * [...]uint64{24 * 3600, 3600, 60, 1}[strings.IndexByte("dhms", rest[at])]
		if rest[at] == 's' {
			return lifetime(min(seconds, uint64(permanent)-1)), at == len(rest)-1
		}
		rest = rest[at+1:]
	}
	return unknownLifetime, len(word) == columnWidth
}
