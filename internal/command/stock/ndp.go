package stock

import (
	"strconv"

	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

const ndpHeader = "Neighbor                             Linklayer Address  Netif Expire    S Flags\n"

// appendNDPLine shortens the padding of the later columns after a long value, as ndp does.
func appendNDPLine(b []byte, e *entry, withProbes bool) []byte {
	const addressEnd, macEnd, interfaceEnd, expiryWidth = 36, 54, 61, 9
	start := len(b)
	b = e.appendNDPAddress(b)
	b = append(render.AppendSpaces(b, start+addressEnd-len(b)), ' ')
	b = appendLinkAddress(b, e.MAC, true)
	b = append(render.AppendSpaces(b, start+macEnd-len(b)), ' ')
	name := e.interfaceOrUnknown()
	b = append(append(render.AppendSpaces(b, start+interfaceEnd-len(b)-len(name)), name...), ' ')

	end := len(b) + expiryWidth
	b = appendExpiry(b, e.left)
	b = render.AppendSpaces(b, end-len(b))[:end]
	b = e.appendNDPFlags(append(b, ' ', e.ndpState(), ' '))
	if withProbes && e.Probes > 0 {
		b = strconv.AppendUint(append(b, ' '), uint64(e.Probes), 10)
	}
	return append(b, '\n')
}

func (o *object) ndpFields(e *entry) {
	var scratch [96]byte
	o.text("address", e.appendNDPAddress(scratch[:0]))
	o.text("mac-address", appendLinkAddress(scratch[:0], e.MAC, true))
	o.text("interface", e.interfaceOrUnknown())
	o.flag("permanent", e.left == join.Permanent)
	if e.left.Finite() {
		o.number("expires_sec", e.left)
	}
	o.text("neighbor-state", append(scratch[:0], e.ndpState()))
	o.text("nd-flags", e.appendNDPFlags(scratch[:0]))
}

var unknownName = []byte("?")

func (e *entry) interfaceOrUnknown() []byte {
	if e.interfaceName == nil {
		return unknownName
	}
	return e.interfaceName
}

func (e *entry) appendNDPAddress(b []byte) []byte {
	if e.hostname != "" {
		return append(b, e.hostname...)
	}
	b = e.IP.AppendTo(b)
	switch {
	case !isScoped(e.IP):
		return b
	case e.interfaceName == nil:
		return strconv.AppendUint(append(b, '%'), uint64(e.Index), 10)
	}
	return append(append(b, '%'), e.interfaceName...)
}

func (e *entry) ndpState() byte {
	switch {
	case e.State == parse.NDNoState:
		return 'N'
	case e.State == parse.NDIncomplete && (len(e.MAC) > 0 || e.left == join.Permanent):
		return '?' // FreeBSD 10 leaves the state at zero, so it is not known.
	case e.State >= parse.NDIncomplete && e.State <= parse.NDProbe:
		return "IRSDP"[e.State]
	}
	return '?'
}

func (e *entry) appendNDPFlags(b []byte) []byte {
	if e.Flags&parse.RouteGateway != 0 {
		b = append(b, 'R')
	}
	if e.published() {
		b = append(b, 'p')
	}
	return b
}

func appendExpiry(b []byte, left join.Lifetime) []byte {
	switch {
	case left == join.Permanent:
		return append(b, "permanent"...)
	case left == join.UnknownLifetime:
		return append(b, '?')
	case left <= 0:
		return append(b, "expired"...)
	}
	rest := int64(left)
	const day, hour, minute = 86400, 3600, 60
	for i, unit := range [...]int64{day, hour, minute, 1} {
		if int64(left) >= unit {
			b = append(strconv.AppendInt(b, rest/unit, 10), "dhms"[i])
		}
		rest %= unit
	}
	return b
}
