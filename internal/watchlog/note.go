package watchlog

import (
	"strings"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// The first words of a line's note say how far its circuit and its description are known.
const (
	unconfirmedNote = "unconfirmed"
	noCircuitNote   = "no circuit"
	noNameNote      = "name not known"
	// NotAskedNote is the whole note of an entry of which neither was read.
	NotAskedNote = "the interface changed again before it could be asked about"
)

// NoteOf returns the note of a line. The interface and the port may be nil.
func NoteOf(ifc *join.Interface, port *ngbridge.Port) Text {
	if port == nil {
		port = &ngbridge.Port{Certainty: ngbridge.Unknown}
	}
	var first string
	switch {
	case port.Circuit.Known(), port.Tunnel.IsValid(), port.Note == NotAskedNote:
		return Text(port.Note)
	// A host behind a bridge has the description of its member.
	case ifc == nil, port.Unsure() && port.Member == nil && (ifc.Type == parse.IfBridge || ifc.Type == parse.IfVLAN):
		first = noNameNote
	// A PPP session that leads nowhere is half made or half gone, and so may have had a circuit a moment before.
	case port.Certainty == ngbridge.Confirmed && (port.Node == nil || port.Node.Type != ngbridge.TypeIface):
		first = noCircuitNote
	default:
		return Text(port.Note)
	}
	return Text(strings.TrimSuffix(first+": "+port.Note, ": "))
}

// IsUnconfirmed reports whether the line's circuit may be another than it says.
func (r *Record) IsUnconfirmed() bool { return isUnconfirmed(string(r.Note)) }

// HidesCircuit reports whether the holder of an entry or a route may have been on any circuit.
func (r *Record) HidesCircuit() bool {
	switch {
	case !r.isCustomers(), r.Tunnel.IsValid(), r.Transport == ngbridge.L2TP.String(), r.Transport == ngbridge.PPTP.String():
		return false
	case r.Trunk != "":
		return r.IsUnconfirmed()
	}
	return !strings.HasPrefix(string(r.Note), noCircuitNote)
}

// HidesName reports whether the holder of an entry or a route may have had any description.
func (r *Record) HidesName() bool { return r.isCustomers() && hidesName(string(r.Note)) }

func (r *Record) isCustomers() bool { return !r.Elsewhere && r.State != join.StateLocal.String() }

func isUnconfirmed(note string) bool { return strings.HasPrefix(note, unconfirmedNote) }

func hidesName(note string) bool { return note == NotAskedNote || strings.HasPrefix(note, noNameNote) }
