// Package stocktext reads what FreeBSD's own arp, ndp, ifconfig and ngctl print,
// as people save it or paste it into a ticket.
//
// Each line is recognized by its own form, so the output of several commands can share
// one text, with or without prompts. No line is dropped in silence: one that is
// not understood is counted, against a table if it stands in one.
package stocktext

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/parse"
)

// Table is the kind of thing that one command prints.
type Table uint8

// These are the tables.
const (
	noTable     Table = iota
	ARP               // ARP is the output of arp -a.
	NDP               // NDP is the output of ndp -a.
	Ifconfig          // Ifconfig is the output of ifconfig.
	BridgeHosts       // BridgeHosts is the output of ifconfig BRIDGE addr.
	Ngctl             // Ngctl is the output of ngctl list or ngctl show.
	tableCount
)

// String returns the name of the command that prints the table.
func (t Table) String() string {
	return [...]string{"", "arp", "ndp", "ifconfig", "ifconfig", "ngctl"}[t]
}

// Text is the content of a saved text.
type Text struct {
	// Sections says, by [Table], how much of each table the text has.
	Sections [tableCount]Section
	// Router is the name in the prompts of the commands that printed the tables, if they show one.
	Router string
	// Stray counts the lines that belong to no table, such as the words of a ticket.
	Stray Lines
	// Interfaces has each interface that any line names.
	Interfaces []*Interface
	// Hosts has the MACs that bridges have heard.
	Hosts []BridgeHost
	// Ngctl is the lines of ngctl, cleaned for package ngbridge. Every other line is
	// empty there, so that the lines keep their numbers.
	Ngctl []byte

	entries [NDP + 1][]entry
	// macs holds the bytes of the entries' MACs, so that an entry has no pointer.
	macs []byte
	// hostnames holds the names of namedHosts one after the other, for the same reason.
	hostnames  strings.Builder
	namedHosts []namedHost
}

// Section says how much of one table a text has.
type Section struct {
	// Present says that the text has the table, even if that is empty.
	Present bool
	// Narrowed is the command that printed the table, if that asked for only a part of it.
	Narrowed string
	// PagedAt is the line at which a pager waited for a key, if no more of the table follows.
	PagedAt int
	// RestartedAt is the line at which the table is listed a second time, if it is.
	RestartedAt int
	// Unread counts the lines of the table that were not understood.
	Unread Lines
	// Repeated names something that the table lists twice, which shows that the text
	// holds readings from two moments. The later one is kept.
	Repeated string
}

// Lines counts some lines, and keeps the first for a message.
type Lines struct {
	Count int
	// Number and Text are those of the first line. Why may say what is wrong with it.
	Number    int
	Text, Why string
	// Masked says that somebody has hidden a value in the first line.
	Masked bool
}

// shownLength is how much of a line a message quotes.
const shownLength = 120

func (l *Lines) add(number int, text []byte, why string) {
	l.Count++
	if l.Count == 1 {
		l.Number, l.Text, l.Why = number, string(text[:min(len(text), shownLength)]), why
		l.Masked = isMasked(text[:min(len(text), longestLine)])
	}
}

func (l *Lines) merge(other Lines) {
	count := l.Count + other.Count
	if other.Count > 0 && (l.Count == 0 || other.Number < l.Number) {
		*l = other
	}
	l.Count = count
}

// Describe returns a message about the lines, given what is to be said of them.
func (l Lines) Describe(what string) string {
	message := fmt.Sprintf("line %d: %s: %q", l.Number, what, l.Text)
	if l.Count > 1 {
		message = fmt.Sprintf("line %d: %s (the first of %d such lines): %q", l.Number, what, l.Count, l.Text)
	}
	if l.Why != "" {
		message += ": " + l.Why
	}
	return message
}

// Interface is an interface that a text names.
type Interface struct {
	// Interface has no Index, because no text has one. Its Type is zero if no line tells it.
	parse.Interface
	// Described says that ifconfig printed the interface. Of any other, only the
	// name and perhaps the type are known.
	Described bool
	// Incomplete says that some of ifconfig's lines about the interface may be lost,
	// so that the lack of a line proves nothing.
	Incomplete bool

	Addresses   []parse.Address
	Description string
	FIB         uint16
	// Parent and Tag are known if HasVLAN is set. Parent is empty for a VLAN that has none.
	HasVLAN bool
	Parent  string
	Tag     uint16
	// Members are the members of an if_bridge, and Ports are those of a lagg.
	Members, Ports []string
}

// BridgeHost is a MAC that an if_bridge has heard, and the member that it is behind.
type BridgeHost struct {
	MAC    parse.MAC
	Member string
}

// Has reports whether the text has any of some tables.
func (t *Text) Has(tables ...Table) bool {
	return slices.ContainsFunc(tables, func(table Table) bool { return t.Sections[table].Present })
}
