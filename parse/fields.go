package parse

import (
	"encoding/hex"
	"strconv"
	"strings"
)

// Field is one part of a message, decoded for a person to read.
type Field struct {
	Name           string
	Offset, Length int // within the message
	Value          string
	Flags          []string // the names in Value, for a set of flags
}

type fieldList []Field

func (f *fieldList) text(name string, at, length int, value string) {
	*f = append(*f, Field{Name: name, Offset: at, Length: length, Value: value})
}

func (f *fieldList) number(name string, at, length int, value int64) {
	f.text(name, at, length, strconv.FormatInt(value, 10))
}

func (f *fieldList) flags(at, length int, names []string) {
	*f = append(*f, Field{"flags", at, length, strings.Join(names, ","), names})
}

// AppendFields appends the fields of the message, in the order of their bytes.
func (s *Scanner) AppendFields(fields []Field) []Field {
	f, msg := fieldList(fields), s.Bytes()
	switch s.layout.kind {
	case KindNeighbor, KindRoute:
		s.routeFields(&f)
	case KindInterface:
		s.interfaceFields(&f)
	case KindAddress, KindMulticast:
		f.flags(8, 4, RouteFlags(le.Uint32(msg[8:])).Names())
		f.number("index", 12, 2, int64(le.Uint16(msg[12:])))
	case KindAnnouncement:
		a, what := s.Announcement(), "arrival"
		if a.Departed {
			what = "departure"
		}
		f.number("index", 4, 2, int64(a.Index))
		f.text("name", 6, 16, string(a.Name))
		f.text("what", 22, 2, what)
	default:
		return fields
	}
	for slot, name := range [slotCount]string{"dst", "gateway", "netmask", "genmask", "ifp", "ifa", "author", "brd"} {
		if address := s.layout.address(msg, slot); address != nil {
			f.text(name, int(s.layout.slots[slot]), len(address), s.describe(slot))
		}
	}
	return f
}

func (s *Scanner) routeFields(f *fieldList) {
	msg := s.Bytes()
	metric := func(name string, position int) {
		f.number(name, s.metricAt(position), s.abi.word(), s.metric(msg, position))
	}
	f.number("index", 4, 2, int64(le.Uint16(msg[4:])))
	f.flags(8, 4, RouteFlags(le.Uint32(msg[8:])).Names())
	if s.layout.kind == KindRoute {
		metric("mtu", metricMTU)
	}
	metric("expire", metricExpire)
	if s.layout.kind == KindNeighbor && s.layout.family(msg, slotDst) == familyInet6 {
		metric("probes", metricProbes)
		metric("state", metricState)
	}
}

func (s *Scanner) interfaceFields(f *fieldList) {
	ifc, at := s.Interface(), int(s.layout.ifData)
	f.flags(8, 4, ifc.Flags.Names())
	f.number("index", 12, 2, int64(ifc.Index))
	f.number("iftype", at, 1, int64(ifc.Type))
	f.number("link_state", at+4, 1, int64(ifc.LinkState))
	f.number("mtu", at+8, 4, int64(ifc.MTU))
	f.number("epoch", at+ifDataLayoutOf(s.Bytes()[at:]).epoch, 4, int64(ifc.Epoch))
}

func (s *Scanner) describe(slot int) string {
	msg := s.Bytes()
	address := s.layout.address(msg, slot)
	switch {
	case slot == slotNetmask || slot == slotGenmask:
		masked := s.layout.address(msg, slotDst)
		if masked == nil {
			masked = s.layout.address(msg, slotIfa)
		}
		if prefix := address.prefix(masked.ip()); prefix.IsValid() {
			return "/" + strconv.Itoa(prefix.Bits())
		}
	case address.ip().IsValid():
		return address.ip().String()
	case address[1] == familyLink:
		link := address.link()
		text := "link#" + strconv.Itoa(int(link.Index))
		if len(link.Name) > 0 {
			text += "/" + string(link.Name)
		}
		if len(link.MAC) > 0 {
			text += "/" + link.MAC.String()
		}
		return text
	}
	return hex.EncodeToString(address)
}

// AppendFields appends the fields of the message, in the order of their bytes.
// Attributes that this package does not decode are left out.
func (s *NetlinkScanner) AppendFields(fields []Field) []Field {
	f, msg := fieldList(fields), s.Bytes()
	switch s.kind {
	case KindStatus:
		f.number("errno", 16, 4, int64(s.Errno()))
		return f
	case KindNeighbor:
		n := s.Neighbor()
		f.number("index", 20, 4, int64(n.Index))
		f.number("state", 24, 2, int64(neighborState(le.Uint16(msg[24:]))))
		f.flags(26, 1, flagNames(&netlinkNeighborFlagNames, uint32(msg[26])))
	case KindInterface:
		ifc := s.Interface()
		f.number("iftype", 18, 2, int64(ifc.Type))
		f.number("index", 20, 4, int64(ifc.Index))
		f.flags(24, 4, ifc.Flags.Names())
	case KindAddress:
		f.number("prefixlen", 17, 1, int64(msg[17]))
		f.number("index", 20, 4, int64(s.Address().Index))
	default:
		return fields
	}
	at := s.attributesAt
	for id, value := range attributes(msg[at:]) {
		if name, text := describeAttribute(s.kind, id, value); name != "" {
			f.text(name, at, attributeHeader+len(value), text)
		}
		at += align4(attributeHeader + len(value))
	}
	return f
}

var netlinkNeighborFlagNames = [32]string{1: "SELF", 3: "PROXY", 6: "STICKY", 7: "ROUTER"}

func describeAttribute(kind Kind, id uint16, value []byte) (name, text string) {
	type attribute struct {
		kind Kind
		id   uint16
	}
	switch (attribute{kind, id}) {
	case attribute{KindNeighbor, neighborDst}:
		return "dst", attributeIP(value).String()
	case attribute{KindNeighbor, neighborMAC}, attribute{KindInterface, linkMAC}:
		return "lladdr", MAC(value).String()
	case attribute{KindNeighbor, neighborProbes}:
		return "probes", strconv.FormatUint(uint64(attributeUint32(value)), 10)
	case attribute{KindNeighbor, neighborFreeBSD}:
		return "expire", strconv.FormatInt(deadline(value), 10)
	case attribute{KindInterface, linkName}:
		return "name", string(beforeNUL(value))
	case attribute{KindInterface, linkMTU}:
		return "mtu", strconv.FormatUint(uint64(attributeUint32(value)), 10)
	case attribute{KindInterface, linkDescription}:
		return "description", string(beforeNUL(value))
	case attribute{KindAddress, addressPeer}:
		return "address", attributeIP(value).String()
	case attribute{KindAddress, addressLocal}:
		return "local", attributeIP(value).String()
	case attribute{KindAddress, addressBroadcast}:
		return "broadcast", attributeIP(value).String()
	}
	return "", ""
}
