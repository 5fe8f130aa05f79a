package source

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Capture is all that a live router gave for saving in a file. A part with an error is absent or incomplete.
type Capture struct {
	Hostname, Release, Arch string
	Clock                   join.Clock
	NoForwarding            join.Families
	ARP, NDP, InterfaceList []byte
	Doubted                 map[join.Key]bool
	// Jailed says that the neighbors, addresses and routes are only those that a jail with no vnet is shown.
	Jailed bool

	Netgraph []byte
	Links    []Link
	// UnlistedFIBsUnknown says that an interface with no FIB in Links was not asked for it.
	UnlistedFIBsUnknown bool
	Routes              []RouteDump

	NetgraphErr, LinksErr, RoutesErr error
}

// Link is one element of links.json. It holds what no dump says about an interface.
type Link struct {
	Name        Text `json:"name"`
	Description Text `json:"description,omitempty"`
	// Parent and Tag are those of a vlan(4) interface. Parent is empty if it has none.
	Parent *Text   `json:"vlan_parent,omitempty"`
	Tag    *uint16 `json:"vlan_tag,omitempty"`
	// Protocol is the TPID of that tag, or zero if it was not read.
	Protocol uint16 `json:"vlan_protocol,omitempty"`
	// RealCard says that the interface is known to be a network card, and FiltersTags that its vlanhwfilter is on.
	RealCard    bool `json:"real_card,omitempty"`
	FiltersTags bool `json:"vlan_hwfilter,omitempty"`
	// FIB is nil for FIB 0, unless [Capture.UnlistedFIBsUnknown] is set.
	FIB *uint16 `json:"fib,omitempty"`
	// BridgeHosts is the host table of an if_bridge. It is nil if that was not read.
	BridgeHosts   []BridgeHost `json:"bridge_hosts,omitzero"`
	BridgeMembers []Text       `json:"bridge_members,omitempty"`
	// NoEiface says that the interface is known to have another driver than ng_eiface.
	NoEiface bool `json:"no_eiface,omitempty"`
	// Changed says that the interface was replaced, or still being made, during the capture.
	Changed bool `json:"changed,omitempty"`
	LineState
}

// IsEmpty reports whether the link says nothing but its name.
func (l *Link) IsEmpty() bool {
	return l.Description == "" && l.Parent == nil && l.Tag == nil && l.FIB == nil && l.BridgeHosts == nil && l.BridgeMembers == nil && !l.NoEiface && !l.Changed &&
		!l.RealCard && !l.FiltersTags && l.CARP == nil && !l.Ended
}

// BridgeHost is a MAC that an if_bridge has heard, and the member that it is behind.
type BridgeHost struct {
	MAC    MAC  `json:"mac"`
	Member Text `json:"member"`
	// VLAN is the bridge's VLAN that the host was heard in. It is nil if that was not read.
	VLAN *uint16 `json:"vlan,omitempty"`
	// Untagged says that the member takes that VLAN's tag off. Otherwise Protocol, if set, is the TPID that it gives the tag.
	Untagged bool   `json:"untagged,omitempty"`
	Protocol uint16 `json:"vlan_protocol,omitempty"`
}

// BridgePorts gives the way out of an if_bridge for each host of each of its VLANs.
type BridgePorts map[hostInVLAN]ngbridge.BridgePort

type hostInVLAN struct {
	mac string
	tag uint16
}

// NewBridgePorts indexes the hosts of a bridge whose VLAN is known.
func NewBridgePorts(hosts []BridgeHost) BridgePorts {
	ports := BridgePorts{}
	for _, host := range hosts {
		if host.VLAN != nil {
			ports[hostInVLAN{string(host.MAC), *host.VLAN}] = ngbridge.BridgePort{Member: string(host.Member), Untagged: host.Untagged, Protocol: host.Protocol}
		}
	}
	return ports
}

// Of returns the way out for one host, which has no member if the bridge has not heard it.
func (p BridgePorts) Of(mac parse.MAC, tag uint16) ngbridge.BridgePort {
	return p[hostInVLAN{string(mac), tag}]
}

// MAC is a link-layer address, which JSON holds in hex with colons.
type MAC parse.MAC

// MarshalText implements [encoding.TextMarshaler].
func (m MAC) MarshalText() ([]byte, error) { return parse.MAC(m).AppendTo(nil), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (m *MAC) UnmarshalText(text []byte) (err error) {
	*m, err = hex.DecodeString(strings.ReplaceAll(string(text), ":", ""))
	if err != nil {
		return fmt.Errorf("%.40q is no MAC", text)
	}
	return nil
}

// Text is any bytes: a JSON string if they are UTF-8, else {"hex": "..."}.
type Text string

type hexText struct {
	Hex string `json:"hex"`
}

// MarshalJSON implements [json.Marshaler].
func (t Text) MarshalJSON() ([]byte, error) {
	if isPlain(t) {
		return []byte(`"` + t + `"`), nil
	}
	if utf8.ValidString(string(t)) {
		return json.Marshal(string(t))
	}
	return json.Marshal(hexText{hex.EncodeToString([]byte(t))})
}

// isPlain reports whether JSON spells a text as it is. Nearly every name is plain, and is spared a second encoder or decoder.
func isPlain[T ~string | []byte](text T) bool {
	for i := range len(text) {
		if c := text[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] == '"' && isPlain(data[1:len(data)-1]) {
		*t = Text(data[1 : len(data)-1])
		return nil
	}
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(t))
	}
	var wrapped hexText
	if err := json.Unmarshal(data, &wrapped); err != nil {
		return err
	}
	raw, err := hex.DecodeString(wrapped.Hex)
	*t = Text(raw)
	return err
}
