package capture

import (
	"bytes"
	"encoding/binary"

	"github.com/ngarp/ngarp/internal/capture/stocktext"
	"github.com/ngarp/ngarp/internal/plumbing/textfile"
	"github.com/ngarp/ngarp/parse"
)

// Kind is what a file holds. Those up to StockText are the members of a capture, in
// the order in which it stores them.
type Kind uint8

// The kinds of file.
const (
	Metadata Kind = iota
	ARP
	NDP
	InterfaceList
	ExtendedInterfaceList
	MulticastList
	Routes
	Netgraph
	Links
	NetlinkNeighbors
	NetlinkLinks
	Events
	NetlinkEvents
	Ngctl
	StockText

	archive
	compressed
	unknown

	memberKinds = archive
)

// Encoding is the wire format of a kind.
type Encoding uint8

// The encodings.
const (
	TextEncoding Encoding = iota
	RoutingEncoding
	NetlinkEncoding
	NetgraphEncoding
)

var kinds = [...]struct {
	name, file, prose string
	encoding          Encoding
}{
	Metadata:              {"meta", "meta.json", "a capture's metadata", TextEncoding},
	ARP:                   {"arp", "arp.bin", "an ARP dump", RoutingEncoding},
	NDP:                   {"ndp", "ndp.bin", "an NDP dump", RoutingEncoding},
	InterfaceList:         {"iflist", "iflist.bin", "an interface list", RoutingEncoding},
	ExtendedInterfaceList: {"iflistl", "iflistl.bin", "an extended interface list", RoutingEncoding},
	MulticastList:         {"ifmalist", "ifmalist.bin", "a multicast address list", RoutingEncoding},
	Routes:                {"routes", "routes.bin", "a routing table", RoutingEncoding},
	Netgraph:              {"netgraph", "netgraph.bin", "a recording of netgraph replies", NetgraphEncoding},
	Links:                 {"links", "links.json", "a list of descriptions and VLAN parents", TextEncoding},
	NetlinkNeighbors:      {"netlink-neigh", "netlink-neigh.bin", "a netlink neighbor dump", NetlinkEncoding},
	NetlinkLinks:          {"netlink-link", "netlink-link.bin", "a netlink interface dump", NetlinkEncoding},
	Events:                {"events", "events.bin", "a stream of routing-socket events", RoutingEncoding},
	NetlinkEvents:         {"netlink-events", "netlink-events.bin", "a stream of netlink events", NetlinkEncoding},
	Ngctl:                 {"ngctl", "ngctl.txt", "ngctl text", TextEncoding},
	StockText:             {"text", "stock.txt", "text from arp, ndp or ifconfig", TextEncoding},
	archive:               {prose: "a tar archive"},
	compressed:            {prose: "a file that was compressed twice"},
	unknown:               {},
}

func (k Kind) String() string { return kinds[k].name }

// File returns the kind's file name in a capture.
func (k Kind) File() string { return kinds[k].file }

// Encoding returns the kind's wire format.
func (k Kind) Encoding() Encoding { return kinds[k].encoding }

func kindOfFile(name string) Kind {
	for kind := range memberKinds {
		if name == kind.File() || name == kind.File()+".gz" {
			return kind
		}
	}
	return unknown
}

// headSize is how much of a file decides its kind. The kernel's largest message fits in it.
const headSize = 64 << 10

var le = binary.LittleEndian

func isGzip(data []byte) bool { return bytes.HasPrefix(data, []byte{0x1f, 0x8b, 8}) }

// sniff tells a file's kind from its first bytes.
func sniff(data []byte) Kind {
	head := data[:min(len(data), headSize)]
	switch {
	case isGzip(head):
		return compressed
	case len(head) > 262 && string(head[257:262]) == "ustar":
		return archive
	case len(head) >= 16 && head[8] == 8 && uint64(le.Uint32(head[4:])) == 56+uint64(le.Uint32(head[12:])):
		return Netgraph
	case otherBSD(head) != "":
		return unknown
	case looksLikeRouting(head):
		return sniffRouting(head)
	case len(head) >= 8 && le.Uint32(head) >= 16 && le.Uint32(head) <= headSize && head[5] == 0:
		return sniffNetlink(head)
	}
	return sniffText(head)
}

func looksLikeRouting(head []byte) bool { return len(head) >= 4 && head[2] == 5 }

func sniffRouting(head []byte) Kind {
	kind := unknown
	// A stream of events can start with multicast messages, so a later message may still change the kind.
	for s := parse.NewScanner(head, parse.Auto); (kind == unknown || kind == MulticastList) && s.Next(); {
		if this := kindOfMessage(&s); kind == unknown || this == Events {
			kind = this
		}
	}
	if kind != unknown {
		return kind
	}
	// The first record is cut or damaged. Its length may still tell, so that the
	// fault is reported as one in a dump of that kind.
	switch length, messageType := le.Uint16(head), parse.Type(head[3]); {
	case messageType == parse.TypeGet && (length == 224 || length == 164):
		return ARP
	case messageType == parse.TypeGet && (length == 240 || length == 176):
		return NDP
	case messageType == parse.TypeIfInfo:
		return InterfaceList
	}
	return unknown
}

func kindOfMessage(s *parse.Scanner) Kind {
	switch {
	case s.Kind() == parse.KindUnknown:
		return unknown
	case s.Type() == parse.TypeGet && s.Kind() == parse.KindRoute:
		return Routes
	case s.Type() == parse.TypeGet && s.Neighbor().IP.Is4():
		return ARP
	case s.Type() == parse.TypeGet:
		return NDP
	case s.Extended():
		return ExtendedInterfaceList
	case len(s.Interface().Name) > 0:
		return InterfaceList
	case s.Type() == parse.TypeNewMAddr:
		return MulticastList
	}
	return Events
}

// isPartOfDump reports whether a netlink message has NLM_F_MULTI, which promises a closing one.
func isPartOfDump(message []byte) bool {
	const flagsAt, multipart = 6, 2
	return message[flagsAt]&multipart != 0
}

func sniffNetlink(head []byte) Kind {
	inDump := isPartOfDump(head)
	switch messageType := parse.NetlinkType(head[4]); {
	case inDump && messageType == parse.NetlinkNewNeigh:
		return NetlinkNeighbors
	case inDump && messageType == parse.NetlinkNewLink:
		return NetlinkLinks
	case messageType >= parse.NetlinkNewLink && messageType <= parse.NetlinkDelNeigh:
		return NetlinkEvents
	}
	return unknown
}

func sniffText(head []byte) Kind {
	text := bytes.TrimSpace(head)
	has := func(word string) bool { return bytes.Contains(text, []byte(word)) }
	switch {
	case bytes.HasPrefix(text, []byte("{")) && (has(`"uptime"`) || has(`"unixtime"`) || has(`"osreldate"`) || has(`"format_version"`)):
		return Metadata
	case bytes.HasPrefix(text, []byte("[")) && (has(`"name"`) && !has(`"ip"`) || len(bytes.Trim(text, "[] \r\n")) == 0):
		return Links
	}
	text = bytes.TrimSpace(textfile.Normalize(head))
	saved, err := stocktext.Read(text)
	switch {
	case err != nil: // The error is reported when the whole file is read.
		return StockText
	case saved.Has(stocktext.Ifconfig, stocktext.BridgeHosts):
		return StockText
	case saved.Has(stocktext.ARP, stocktext.NDP) && (saved.Len(stocktext.ARP)+saved.Len(stocktext.NDP) > 0 || stocktext.Foreign(text) == ""):
		return StockText
	case saved.Has(stocktext.Ngctl):
		return Ngctl
	case saved.Sections[stocktext.ARP].Unread.Count+saved.Sections[stocktext.Ngctl].Unread.Count > 0 && stocktext.Foreign(text) == "",
		saved.Sections[stocktext.NDP].Unread.Masked:
		return StockText // No line was understood. Reading the whole file reports the first.
	}
	return unknown
}

// isSavedText reports whether a kind is the output of the stock tools.
func (k Kind) isSavedText() bool { return k == Ngctl || k == StockText }
