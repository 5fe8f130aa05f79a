package parse

import (
	"encoding/hex"
	"strconv"
	"strings"
)

// Field is one part of a message, decoded for a person to read.
type Field struct {
	Name           string   // Name is a short word for the field, such as "index".
	Offset, Length int      // Offset and Length locate the field's bytes within the message.
	Value          string   // Value is the field as text. A name in it can hold any bytes.
	Flags          []string // Flags holds the names in Value, if the field is a set of flags.
}

// A fieldList gathers fields. Each method takes a field's offset and length in bytes.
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
	switch s.Kind() {
	case KindNeighbor, KindRoute:
		s.routeFields(&f)
	case KindInterface:
		s.interfaceFields(&f)
	case KindAddress, KindMulticast:
		f.flags(ifmFlags, sizeofInt, RouteFlags(le.Uint32(msg[ifmFlags:])).Names())
		f.number("index", ifmIndex, sizeofShort, int64(le.Uint16(msg[ifmIndex:])))
	case KindAnnouncement:
		a, what := s.Announcement(), "arrival"
		if a.Departed {
			what = "departure"
		}
		f.number("index", ifanIndex, sizeofShort, int64(a.Index))
		f.text("name", ifanName, ifNameSize, string(a.Name))
		f.text("what", ifanWhat, sizeofShort, what)
	default:
		return fields
	}
	for slot, name := range slotNames {
		if address := s.layout.address(msg, slot); address != nil {
			f.text(name, int(s.layout.slots[slot]), len(address), s.describe(slot))
		}
	}
	return f
}

// slotNames holds the name of each address slot, which is that of its RTAX_* constant.
var slotNames = [rtaxMax]string{
	rtaxDst: "dst", rtaxGateway: "gateway", rtaxNetmask: "netmask", rtaxGenmask: "genmask",
	rtaxIfp: "ifp", rtaxIfa: "ifa", rtaxAuthor: "author", rtaxBrd: "brd",
}

func (s *Scanner) routeFields(f *fieldList) {
	msg := s.Bytes()
	addMetric := func(name string, position int) {
		word := s.abi.word()
		f.number(name, metricAt(position, word), word, metric(msg, position, word))
	}
	f.number("index", rtmIndex, sizeofShort, int64(le.Uint16(msg[rtmIndex:])))
	f.flags(rtmFlags, sizeofInt, RouteFlags(le.Uint32(msg[rtmFlags:])).Names())
	if s.layout.kind == KindRoute {
		addMetric("mtu", rmxMTU)
	}
	addMetric("expire", rmxExpire)
	if s.layout.kind == KindNeighbor && s.layout.family(msg, rtaxDst) == afInet6 {
		addMetric("probes", rmxPksent)
		addMetric("state", rmxState)
	}
}

func (s *Scanner) interfaceFields(f *fieldList) {
	ifc, at := s.Interface(), int(s.layout.ifData)
	f.flags(ifmFlags, sizeofInt, ifc.Flags.Names())
	f.number("index", ifmIndex, sizeofShort, int64(ifc.Index))
	f.number("iftype", at+ifiType, sizeofChar, int64(ifc.Type))
	f.number("link_state", at+ifiLinkState, sizeofChar, int64(ifc.LinkState))
	f.number("mtu", at+ifiMTU, sizeofInt, int64(ifc.MTU))
	f.number("epoch", at+ifDataLayoutOf(s.Bytes()[at:]).epoch, sizeofInt, int64(ifc.Epoch))
}

// describe returns the address in a slot as text, or in hex if it cannot be decoded.
func (s *Scanner) describe(slot int) string {
	msg := s.Bytes()
	address := s.layout.address(msg, slot)
	switch {
	case slot == rtaxNetmask || slot == rtaxGenmask:
		// A mask takes its family from the address that it belongs to.
		masked := s.layout.address(msg, rtaxDst)
		if masked == nil {
			masked = s.layout.address(msg, rtaxIfa)
		}
		if prefix := address.prefix(masked.ip()); prefix.IsValid() {
			return "/" + strconv.Itoa(prefix.Bits())
		}
	case address.ip().IsValid():
		return address.ip().String()
	case address[saFamily] == afLink:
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
	switch s.Kind() {
	case KindStatus:
		f.number("errno", nlmsgerrError, sizeofInt, int64(s.Errno()))
		return f
	case KindNeighbor:
		n := s.Neighbor()
		f.number("index", netlinkIfindex, sizeofInt, int64(n.Index))
		f.number("state", ndmState, sizeofShort, int64(neighborState(le.Uint16(msg[ndmState:]))))
		f.flags(ndmFlags, sizeofChar, flagNames(&netlinkNeighborFlagNames, uint32(msg[ndmFlags])))
	case KindInterface:
		ifc := s.Interface()
		f.number("iftype", ifinfoType, sizeofShort, int64(ifc.Type))
		f.number("index", netlinkIfindex, sizeofInt, int64(ifc.Index))
		f.flags(ifinfoFlags, sizeofInt, ifc.Flags.Names())
	case KindAddress:
		f.number("prefixlen", ifaPrefixlen, sizeofChar, int64(msg[ifaPrefixlen]))
		f.number("index", netlinkIfindex, sizeofInt, int64(s.Address().Index))
	default:
		return fields
	}
	at := s.attributesAt
	for id, value := range attributes(msg[at:]) {
		if name, text := describeAttribute(s.kind, id, value); name != "" {
			f.text(name, at, sizeofNlattr+len(value), text)
		}
		at += nlmsgAlign(sizeofNlattr + len(value))
	}
	return f
}

// netlinkNeighborFlagNames holds the name of each NTF_* flag at the position of its bit.
var netlinkNeighborFlagNames = [32]string{1: "SELF", 3: "PROXY", 6: "STICKY", 7: "ROUTER"}

// describeAttribute returns the name and value of a netlink attribute as text. The
// name is empty if the attribute is not decoded. Each kind of message numbers its
// attributes from one, so the number alone does not say what an attribute is.
func describeAttribute(kind Kind, id uint16, value []byte) (name, text string) {
	type attribute struct {
		kind Kind
		id   uint16
	}
	switch (attribute{kind, id}) {
	case attribute{KindNeighbor, ndaDst}:
		return "dst", attributeIP(value).String()
	case attribute{KindNeighbor, ndaLladdr}, attribute{KindInterface, iflaAddress}:
		return "lladdr", MAC(value).String()
	case attribute{KindNeighbor, ndaProbes}:
		return "probes", strconv.FormatUint(uint64(attributeUint32(value)), 10)
	case attribute{KindNeighbor, ndaFreeBSD}:
		return "expire", strconv.FormatInt(deadline(value), 10)
	case attribute{KindInterface, iflaIfname}:
		return "name", string(beforeNUL(value))
	case attribute{KindInterface, iflaMTU}:
		return "mtu", strconv.FormatUint(uint64(attributeUint32(value)), 10)
	case attribute{KindInterface, iflaIfalias}:
		return "description", string(beforeNUL(value))
	case attribute{KindAddress, ifaAddress}:
		return "address", attributeIP(value).String()
	case attribute{KindAddress, ifaLocal}:
		return "local", attributeIP(value).String()
	case attribute{KindAddress, ifaBroadcast}:
		return "broadcast", attributeIP(value).String()
	}
	return "", ""
}
