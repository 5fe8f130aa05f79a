package stock

import (
	"cmp"
	"strconv"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

func appendARPLine(b []byte, e *entry) []byte {
	if e.hostname == "" {
		b = append(b, "? ("...)
	} else {
		b = append(append(b, e.hostname...), " ("...)
	}
	b = append(e.IP.AppendTo(b), ") at "...)
	b = appendLinkAddress(b, e.MAC, e.usesColons())
	// Programs that read this count its fields, so an unknown interface keeps its place.
	b = append(append(b, " on "...), e.interfaceOrUnknown()...)
	switch {
	case e.left == join.Permanent:
		b = append(b, " permanent"...)
	case e.left == join.UnknownLifetime:
		b = append(b, " expires in ? seconds"...)
	case e.left > 0:
		b = append(strconv.AppendInt(append(b, " expires in "...), int64(e.left), 10), " seconds"...)
	default:
		b = append(b, " expired"...)
	}
	if e.published() {
		b = append(b, " published"...)
	}
	if name := typeNames[e.IfType]; name != "" {
		b = append(append(append(b, " ["...), name...), ']')
	}
	return append(b, '\n')
}

func (o *object) arpFields(e *entry) {
	var scratch [64]byte
	o.text("hostname", append(scratch[:0], cmp.Or(e.hostname, "?")...))
	o.text("ip-address", e.IP.AppendTo(scratch[:0]))
	if len(e.MAC) > 0 {
		o.text("mac-address", appendLinkAddress(scratch[:0], e.MAC, e.usesColons()))
	}
	o.flag("incomplete", len(e.MAC) == 0)
	o.text("interface", e.interfaceOrUnknown())
	o.flag("permanent", e.left == join.Permanent)
	if e.left.Finite() && e.left > 0 {
		o.number("expires", e.left)
	}
	o.flag("expired", e.left.Finite() && e.left <= 0)
	o.flag("published", e.published())
	if name := typeNames[e.IfType]; name != "" {
		o.text("type", append(scratch[:0], name...))
	}
}

func (e *entry) usesColons() bool {
	return e.IfType == parse.IfEthernet || e.IfType == parse.IfVLAN || e.IfType == parse.IfBridge
}

// appendLinkAddress writes what is not Ethernet as link_ntoa(3) does.
func appendLinkAddress(b []byte, mac parse.MAC, colons bool) []byte {
	if len(mac) == 0 {
		return append(b, "(incomplete)"...)
	}
	if colons && len(mac) == parse.EthernetMACSize {
		return mac.AppendTo(b)
	}
	for _, octet := range mac {
		b = append(strconv.AppendUint(b, uint64(octet), 16), '.')
	}
	return b[:len(b)-1]
}

var typeNames = [256]string{
	parse.IfEthernet: "ethernet", parse.IfVLAN: "vlan", parse.IfBridge: "bridge", parse.IfFDDI: "fddi", parse.IfATM: "atm",
	parse.IfInfiniBand: "infiniband", parse.IfFireWire: "firewire", parse.IfTokenRing: "token-ring",
}
