package stocktext

import (
	"bytes"
	"cmp"
	"fmt"
)

// These are the limits of one text. A kernel has no more interfaces, since it numbers them in 16 bits.
const (
	MostInterfaces = 1<<16 - 1
	mostAddresses  = 1 << 20
)

// reader is a [Text] while it is being read.
type reader struct {
	*Text
	lines lineReader
	// named gives the position of each interface in Text.Interfaces plus one.
	named map[string]uint16
	// refusal ends the reading.
	refusal error

	// command is what the last prompt asked for. silent says that no output has followed it yet.
	command command
	silent  bool
	// listed says of which tables some command printed the whole.
	listed [tableCount]bool

	// table is that of the last line which was understood, if no prompt has come since.
	table Table
	// inTable says that the line before this one was part of that table.
	inTable bool
	// between counts the lines since then. They count as unread lines of the table if it continues.
	between Lines
	// pagedAt is the line at which a pager has waited since then, if one has.
	pagedAt int

	block     block
	addresses int
	ngctl     ngctlState
	joined    []byte
}

// Read reads a text that has line feeds, and keeps no pointer into it. It fails only
// if the text is past a limit, or shows that it comes from several routers.
func Read(text []byte) (*Text, error) {
	r := &reader{Text: new(Text), named: map[string]uint16{}, lines: lineReader{text: text}}
	r.lines.seek(0, 1)
	for !r.lines.done() {
		number := r.lines.ahead[0].number
		r.step()
		if r.refusal != nil {
			return nil, fmt.Errorf("line %d: %w", number, r.refusal)
		}
	}
	r.leaveTable()
	r.dropRepeats(ARP)
	r.dropRepeats(NDP)
	for table, whole := range r.listed {
		if whole {
			r.Sections[table].Narrowed = ""
		}
	}
	return r.Text, nil
}

// step reads one line, with the lines that it was wrapped into.
func (r *reader) step() {
	l := &r.lines.ahead[0]
	switch {
	case len(l.text) == 0:
		r.inTable = false
	case isPagerMark(l.text):
		if r.table != noTable && string(l.text) != pagerEnd {
			r.pagedAt = l.number
		}
	case l.text[0] == '{' && r.readJSON():
		return
	default:
		if pieces := r.readPieces(); pieces > 0 {
			r.lines.skip(pieces)
			return
		}
		r.readOther(l)
	}
	r.lines.skip(1)
}

// readPieces reads a line of a table, and returns how many lines it took.
func (r *reader) readPieces() int {
	l, next := &r.lines.ahead[0], &r.lines.ahead[1]
	// Wrapping can leave a line that seems whole, such as one that lost only "published".
	tail := r.looksLikeTail(next)
	if !tail && r.readLine(l.text, false) {
		return 1
	}
	for pieces := r.countPieces(); pieces > 1; pieces-- {
		for _, withinWord := range [...]bool{l.fillsTerminal(), !l.fillsTerminal()} {
			if r.readLine(r.join(pieces, withinWord), true) {
				return pieces
			}
		}
	}
	if tail && r.readLine(l.text, false) {
		return 1
	}
	return 0
}

func (r *reader) looksLikeTail(next *line) bool {
	if r.block.ifc != nil && isDetail(r.lines.ahead[0].text) {
		return r.block.mayContinueWith(&r.lines.ahead[0], next)
	}
	return len(next.text) <= len("published [infiniband]")
}

// countPieces returns the most lines that the current one can have been wrapped into.
func (r *reader) countPieces() (pieces int) {
	ahead := &r.lines.ahead
	// Any words can end a line of details, so only the next line shows whether it was wrapped.
	openEnded := r.block.ifc != nil && isDetail(ahead[0].text)
	for pieces = 1; pieces < mostPieces && ahead[pieces-1].mayWrapInto(&ahead[pieces]); pieces++ {
		next := &ahead[pieces]
		if _, _, isPrompt := cutPrompt(next.text); isPrompt || isSeparator(next.text) && !r.ngctl.inHooks || openEnded && !r.block.mayContinueWith(&ahead[pieces-1], next) {
			break
		}
	}
	return pieces
}

func (r *reader) join(pieces int, withinWord bool) []byte {
	r.joined = append(r.joined[:0], r.lines.ahead[0].text...)
	for i := 1; i < pieces; i++ {
		if before, piece := &r.lines.ahead[i-1], &r.lines.ahead[i]; !withinWord || bytes.HasSuffix(before.raw, []byte(" ")) || piece.indent > 0 {
			r.joined = append(r.joined, ' ')
		}
		r.joined = append(r.joined, r.lines.ahead[i].text...)
	}
	return r.joined
}

// readLine reads a line of any table. If it returns false, it has changed nothing.
func (r *reader) readLine(text []byte, joined bool) bool {
	return r.readDetail(text) || r.readARP(text) || r.readNDP(text) || r.readHeader(text) || r.readNgctl(text, joined) || r.readBridgeHost(text)
}

// readOther accounts for a line that is part of no table, as far as can be told.
func (r *reader) readOther(l *line) {
	if prompt, typed, ok := cutPrompt(l.text); ok {
		r.endCommand()
		r.command, r.silent = parseCommand(prompt, typed), true
		return
	}
	r.silent = false
	if isSeparator(l.text) {
		r.leaveTable()
		return
	}
	table, why := likelyTable(l.text)
	if table == noTable && (r.inTable || r.block.ifc != nil && l.indent > r.block.indent) {
		table = r.table
	}
	r.block.noteUnread(l)
	if table == noTable {
		r.between.add(l.number, l.text, "")
		return
	}
	r.Sections[table].Unread.add(l.number, l.text, why)
}

// endCommand notes that a prompt has come. A listing that printed nothing was of an empty table.
func (r *reader) endCommand() {
	for table, prints := range r.command.prints {
		if prints && r.silent {
			r.enter(Table(table))
		}
	}
	r.leaveTable()
}

func (r *reader) leaveTable() {
	r.Stray.merge(r.between)
	if r.pagedAt != 0 {
		r.Sections[r.table].PagedAt, r.pagedAt = r.pagedAt, 0
	}
	r.table, r.inTable, r.between, r.block, r.ngctl.inHooks = noTable, false, Lines{}, block{}, false
}

// enter notes that the current line is part of a table.
func (r *reader) enter(table Table) {
	section := &r.Sections[table]
	if table == r.table {
		section.Unread.merge(r.between)
		r.inTable, r.between, r.pagedAt = true, Lines{}, 0
		return
	}
	if r.silent && r.command.prints[table] {
		r.noteListing(table)
	}
	r.leaveTable()
	r.table, r.inTable, r.silent, section.Present = table, true, false, true
	if r.command.narrows[table] {
		section.Narrowed = r.command.text
	} else {
		r.listed[table] = true
	}
	if host := r.command.host; host != "" {
		r.refusal = cmp.Or(r.refusal, OneRouter(r.Router, host))
		r.Router = host
	}
}

// noteListing notes that a listing starts on the current line. A second one is from
// another moment or another router, even if the two have no entry in common.
func (r *reader) noteListing(table Table) {
	if r.listed[table] && !r.command.narrows[table] {
		r.Sections[table].RestartedAt = r.lines.ahead[0].number
	}
}

// interfaceNamed returns an interface, and its position in Text.Interfaces plus one.
func (r *reader) interfaceNamed(name []byte) (*Interface, uint16) {
	if position := r.named[string(name)]; position != 0 {
		return r.Interfaces[position-1], position
	}
	ifc := new(Interface)
	if len(r.Interfaces) == MostInterfaces {
		r.refusal = fmt.Errorf("the text names more than %d interfaces, which is the limit", MostInterfaces)
		return ifc, 0
	}
	ifc.Name = bytes.Clone(name)
	r.Interfaces = append(r.Interfaces, ifc)
	r.named[string(name)] = uint16(len(r.Interfaces))
	return ifc, uint16(len(r.Interfaces))
}

// hasAddressAt reports whether a line has the ") at " that follows an address in the output of arp.
func hasAddressAt(text []byte) bool {
	before, _, found := bytes.Cut(text, []byte(") at "))
	// In prose, such as a README beside the captures, the brackets hold a link.
	return found && !has(before, "](")
}

// likelyTable returns the table that a line which was not understood is likely to be
// from, and the cause if that can be told.
func likelyTable(text []byte) (_ Table, why string) {
	first, rest := firstWord(text)
	second, _ := firstWord(rest)
	_, last := lastWord(text)
	_, isIPv6 := parseIPv6(first)
	var n neighbor
	switch {
	case hasAddressAt(text), startsWith(text, "? (", "arp: "), len(last) > 2 && typesByWord[string(last[1:len(last)-1])] != 0 && last[0] == '[':
		return ARP, Foreign(text)
	case isMaskedNDP(text):
		return NDP, ""
	case !isIPv6 && parseNDPColumns(rest, &n):
		return NDP, "ndp printed a name in place of the address; save the output of ndp -an"
	case isIPv6 && n.mac.parse(second), startsWith(text, "ndp: "):
		return NDP, ""
	case has(text, ": flags="), has(text, "> metric "), startsWith(text, "ifconfig: "):
		return Ifconfig, Foreign(text)
	case has(text, "Num hooks:"), startsWith(text, "Name:") && has(text, "Type:"):
		return Ngctl, ""
	}
	return noTable, ""
}
