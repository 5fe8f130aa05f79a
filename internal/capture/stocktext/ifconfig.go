package stocktext

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"net/netip"

	"github.com/ngarp/ngarp/parse"
)

// block is the lines about one interface, while they are being read.
type block struct {
	// ifc is nil unless the current line is within such lines.
	ifc *Interface
	// indent is that of the first line, which has the interface's name.
	indent int
	// ended says that an unread line may have been the heading of another interface.
	ended bool
	// freeForm says that the lines about a radio or a transceiver have begun, which can start with any word.
	freeForm bool
	// detailIndent is that of the first line of details. A line with more belongs to the one above it.
	detailIndent int
	// earlierMAC is the one that the text gave the interface before, if it describes it twice.
	earlierMAC parse.MAC
}

// noteUnread keeps the lines after a garbled heading from being taken for this interface's.
func (b *block) noteUnread(l *line) {
	switch {
	case b.ifc == nil:
	case isDetail(l.text):
		b.ifc.Incomplete = true
	case l.indent <= b.indent:
		b.ended = true
	}
}

// mayContinueWith reports whether a line can be the wrapped rest of a line of details.
func (b *block) mayContinueWith(l, next *line) bool {
	isComplete := bytes.HasSuffix(l.text, []byte(">")) && !bytes.HasSuffix(l.text, []byte("-->")) && !startsWith(l.text, "description:", "media:")
	mayBeHeading := has(next.text, " mtu ") || bytes.HasSuffix(next.text, []byte(":")) && !has(next.text, "interface:")
	if isComplete || isElision(next.text) || mayBeHeading || next.indent > b.indent || isDetail(next.text) {
		return false
	}
	table, _ := likelyTable(next.text)
	return table == noTable && !startsWith(next.text, "Neighbor ", "There are ", "{")
}

// isElision reports whether a line stands for some that were left out.
func isElision(text []byte) bool { return has(text, "...") || has(text, "…") || has(text, "snip") }

// continuesSection reports whether a line with no keyword is one more about the subject of those above it.
func (b *block) continuesSection(text []byte, indent int) bool {
	isNested := b.detailIndent > b.indent && indent > b.detailIndent
	if !isNested && (!b.freeForm || indent <= b.indent) || isElision(text) {
		return false
	}
	table, _ := likelyTable(text)
	return table == noTable
}

// readHeader reads the first line about an interface, such as
//
//	cust30: flags=8843<UP,BROADCAST,RUNNING,SIMPLEX,MULTICAST> metric 0 mtu 1500
func (r *reader) readHeader(text []byte) bool {
	name, text, found := bytes.Cut(text, []byte(": flags="))
	if !found || len(name) == 0 || len(name) > longestName {
		return false
	}
	word, text := firstWord(text)
	digits, _, _ := bytes.Cut(word, []byte("<"))
	flags, ok := number(digits, 16, math.MaxUint32)
	if !ok || !cutFirst(&text, "metric") {
		return false
	}
	_, text = firstWord(text)
	if !cutFirst(&text, "mtu") {
		return false
	}
	mtu, ok := number(text, 10, math.MaxUint32)
	if !ok {
		return false
	}
	if !r.inTable {
		r.leaveTable() // The words of a ticket can stand between two interfaces.
	}
	r.enter(Ifconfig)
	ifc, _ := r.interfaceNamed(name)
	if ifc.Described && !r.command.narrows[Ifconfig] {
		r.Sections[Ifconfig].Repeated = string(name)
	}
	earlierMAC := ifc.MAC
	*ifc = Interface{Interface: parse.Interface{Name: ifc.Name, Flags: parse.InterfaceFlags(flags), MTU: uint32(mtu)}, Described: true, Incomplete: r.command.dropsLines}
	switch {
	case ifc.Flags&loopbackFlag != 0:
		ifc.Type = parse.IfLoopback
	case ifc.Flags&parse.InterfacePointToPoint != 0:
		ifc.Type = parse.IfVirtual // A tunnel's group shows later that netgraph did not make it.
	}
	r.block = block{ifc: ifc, indent: r.lines.ahead[0].indent, earlierMAC: earlierMAC}
	return true
}

// loopbackFlag is IFF_LOOPBACK.
const loopbackFlag parse.InterfaceFlags = 0x8

// keyword returns the word that says what a line of details is about.
func keyword(text []byte) []byte {
	if end := bytes.IndexAny(text, " \t="); end >= 0 {
		return text[:end]
	}
	return text
}

// isDetail reports whether a line starts as one of ifconfig's indented lines does.
func isDetail(text []byte) bool {
	switch string(keyword(text)) {
	case "description:", "ether", "lladdr", "inet", "inet6", "vlan:", "fib:", "status:", "groups:", "member:", "laggport:", "id", "ssid":
		return true
	// The lines below say nothing that ngarp shows.
	case "options", "capabilities", "hwaddr", "media:", "media", "supported", "nd6", "pcp", "drivername:", "maclabel", "Opened",
		"maxage", "root", "bridge", "ifmaxaddr", "port", "role", "carp:", "vrrp:", "peer", "syncpeer:", "syncdev:", "syncok:", "pfsync:",
		"laggproto", "lagg", "lag", "flowid_shift:", "rr_limit:", "active", "flapping:",
		"tunnel", "tunnelfib:", "grekey:", "udpport:", "reqid:", "v4net", "vxlan", "config:", "ftable:",
		"plugged:", "vendor:", "compliance", "nominal", "module", "lane", "RX:", "TX:", "SFF8472", "SFF8436", "SFF8636",
		"maxupd:", "defer:", "version:", "state", "parent", "regdomain", "geneve", "pflow:", "sender:", "untagged", "tagged":
		return !has(text, ": flags=") // An interface can be named like any of them.
	case "flags":
		return !has(text, "metric") && !has(text, "MULTICAST")
	}
	return startsWith(text, "[(", "(") && has(text, ",") && has(text, "-") // These are the two ends of an LACP link.
}

// readDetail reads one of the indented lines about an interface.
func (r *reader) readDetail(text []byte) bool {
	b := &r.block
	switch {
	case b.ifc == nil || b.ended || has(text, ": flags=") && has(text, " metric "):
		return false
	case !isDetail(text):
		if !b.continuesSection(text, r.lines.ahead[0].indent) {
			return false
		}
	case !r.setDetail(b.ifc, text):
		return false
	}
	b.detailIndent = cmp.Or(b.detailIndent, r.lines.ahead[0].indent)
	r.enter(Ifconfig)
	return true
}

// setDetail notes what a line says about an interface. It refuses a second line
// of a kind that comes once, since that must be about another interface.
func (r *reader) setDetail(ifc *Interface, text []byte) bool {
	key, rest := firstWord(text)
	word, _ := firstWord(rest)
	switch string(key) {
	case "description:":
		if ifc.Description != "" {
			return false
		}
		ifc.Description = r.description(rest)
	case "ether", "lladdr":
		var mac linkAddress
		if ifc.MAC != nil || !mac.parse(rest) {
			return false
		}
		ifc.MAC = bytes.Clone(mac.bytes())
		if earlier := r.block.earlierMAC; earlier != nil && !bytes.Equal(earlier, ifc.MAC) {
			r.refusal = fmt.Errorf("interface %q has two MACs, %v and %v, so the text is of two routers or two times; %s", ifc.Name, earlier, ifc.MAC, saveApart)
		}
		if ifc.Type == 0 && string(key) == "ether" {
			ifc.Type = parse.IfEthernet
		}
	case "inet", "inet6":
		return r.addAddress(ifc, rest)
	case "vlan:":
		return r.setVLAN(ifc, rest)
	case "fib:":
		fib, ok := number(rest, 10, math.MaxUint16)
		ifc.FIB = uint16(fib)
		return ok
	case "status:":
		return setStatus(ifc, rest)
	case "groups:":
		setGroups(ifc, rest)
	case "id":
		ifc.Type = parse.IfBridge
	case "member:":
		ifc.Type, ifc.Members = parse.IfBridge, append(ifc.Members, r.addNamed(word))
	case "laggport:":
		ifc.Ports = append(ifc.Ports, r.addNamed(word))
	case "ssid", "plugged:":
		r.block.freeForm = true
	}
	return true
}

// description returns a description as it was saved if the line is still as ifconfig
// wrote it, so that its own no-break spaces and control characters are kept.
func (r *reader) description(cleaned []byte) string {
	l := &r.lines.ahead[0]
	if raw, asWritten := bytes.CutPrefix(l.raw, []byte("\tdescription: ")); asWritten && bytes.HasSuffix(l.text, cleaned) {
		return string(trimRight(raw))
	}
	return string(cleaned)
}

// addNamed notes that an interface exists, though the text may not describe it.
func (r *reader) addNamed(name []byte) string {
	if len(name) > 0 {
		r.interfaceNamed(name)
	}
	return string(name)
}

func setStatus(ifc *Interface, status []byte) bool {
	switch string(status) {
	case "active", "associated", "running", "inserted":
		ifc.LinkState = parse.LinkUp
	case "no carrier", "no ring":
		ifc.LinkState = parse.LinkDown
	default:
		return false
	}
	return true
}

// setGroups reads the groups, among which the kernel puts the name of the driver that made the interface.
func setGroups(ifc *Interface, groups []byte) {
	for group := range bytes.FieldsSeq(groups) {
		switch string(group) {
		case "vlan":
			ifc.Type = parse.IfVLAN
		case "bridge":
			ifc.Type = parse.IfBridge
		case "tun", "gif", "gre", "me", "ipsec", "ovpn", "openvpn", "wg", "stf":
			if ifc.Type == parse.IfVirtual {
				ifc.Type = 0
			}
		}
	}
}

// setVLAN reads the rest of a line such as
//
//	vlan: 30 vlanproto: 802.1q vlanpcp: 0 parent interface: igb1
func (r *reader) setVLAN(ifc *Interface, text []byte) bool {
	const highestTag = 4095
	word, _ := firstWord(text)
	tag, ok := number(word, 10, highestTag)
	_, parent, _ := bytes.Cut(text, []byte("interface:"))
	parent = trimLeft(parent)
	if !ok || ifc.HasVLAN || len(parent) == 0 || len(parent) > longestName {
		return false
	}
	ifc.Type, ifc.HasVLAN, ifc.Tag = parse.IfVLAN, true, uint16(tag)
	if string(parent) != "<none>" {
		ifc.Parent = r.addNamed(parent)
	}
	return true
}

// addAddress reads the rest of a line such as one of these, in any of ifconfig's formats:
//
//	inet 100.64.200.1 --> 100.64.201.11 netmask 0xffffffff
//	inet6 fe80::1%ngeth5 prefixlen 64 scopeid 0xb
func (r *reader) addAddress(ifc *Interface, text []byte) bool {
	var own, far netip.Addr // far is the peer, or the broadcast address.
	var label []byte        // label is the word before, which says what this one is. The first has none.
	length := -1
	for word := range bytes.FieldsFuncSeq(text, func(c rune) bool { return c == ' ' || c == '\t' }) {
		switch string(label) {
		case "", "-->", "broadcast":
			word, suffix, isCIDR := bytes.Cut(word, []byte("/"))
			if isCIDR {
				length = prefixLength(suffix)
			}
			ip, ok := parseIPv4(word)
			if !ok {
				ip, ok = parseIPv6(word)
			}
			if !ok {
				return false
			}
			if label == nil {
				own = ip
			} else {
				far = ip
			}
		case "netmask":
			length = maskLength(word)
		case "prefixlen":
			length = prefixLength(word)
		}
		label = word
	}
	prefix := netip.PrefixFrom(own, length)
	if !prefix.IsValid() {
		return false
	}
	r.addresses++
	if r.addresses > mostAddresses {
		r.refusal = fmt.Errorf("the interfaces have more than %d addresses, which is the limit", mostAddresses)
	}
	ifc.Addresses = append(ifc.Addresses, parse.Address{Prefix: prefix, Peer: far})
	return true
}

// prefixLength returns the number in a word, or -1.
func prefixLength(word []byte) int {
	if length, ok := number(word, 10, 128); ok {
		return int(length)
	}
	return -1
}

// maskLength returns the length of a mask in hexadecimal or in dots, or -1.
func maskLength(word []byte) int {
	digits, isHex := bytes.CutPrefix(word, []byte("0x"))
	mask, ok := number(digits, 16, math.MaxUint32)
	if ip, dotted := parseIPv4(word); dotted {
		mask = uint64(binary.BigEndian.Uint32(ip.AsSlice()))
	} else if !isHex || !ok {
		return -1
	}
	if length := bits.OnesCount64(mask); length == bits.LeadingZeros32(^uint32(mask)) {
		return length
	}
	return -1
}

// readBridgeHost reads a line of ifconfig BRIDGE addr, such as
//
//	02:aa:00:00:00:0b Vlan0 lagg0.300.22 1180 flags=0<>
func (r *reader) readBridgeHost(text []byte) bool {
	var mac linkAddress
	word, text := firstWord(text)
	vlan, text := firstWord(text)
	text, flags := lastWord(text)
	member, _ := lastWord(text)
	if !startsWith(vlan, "Vlan") || !startsWith(flags, "flags=") || len(member) == 0 || len(member) > longestName || !mac.parse(word) {
		return false
	}
	r.enter(BridgeHosts)
	r.Hosts = append(r.Hosts, BridgeHost{MAC: bytes.Clone(mac.bytes()), Member: r.addNamed(member)})
	return true
}
