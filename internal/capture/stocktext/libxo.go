package stocktext

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// libxoEntry is an element of the list that arp or ndp prints with --libxo json.
type libxoEntry struct {
	Hostname   string `json:"hostname"`
	IPv4       string `json:"ip-address"`
	IPv6       string `json:"address"`
	MAC        string `json:"mac-address"`
	Interface  string `json:"interface"`
	Type       string `json:"type"`
	State      string `json:"neighbor-state"`
	Flags      string `json:"nd-flags"`
	ARPExpires *int32 `json:"expires"`
	NDPExpires *int32 `json:"expires_sec"`
	Incomplete bool   `json:"incomplete"`
	Permanent  bool   `json:"permanent"`
	Expired    bool   `json:"expired"`
	Published  bool   `json:"published"`
}

// libxoTable returns the table of a JSON document that starts a text, if it is arp's or ndp's.
func libxoTable(text []byte) Table {
	const reach = 80 // The key comes first, or right after the version.
	switch head := text[:min(len(text), reach)]; {
	case has(head, `"arp":`):
		return ARP
	case has(head, `"ndp":`):
		return NDP
	}
	return noTable
}

// readJSON reads a document that starts on the current line, and goes on after it.
func (r *reader) readJSON() bool {
	l := &r.lines.ahead[0]
	start := l.start + bytes.IndexByte(l.raw, '{')
	document := r.lines.text[start:]
	table := libxoTable(document)
	if table == noTable {
		return false
	}
	r.enter(table)
	j := jsonReader{reader: r, table: table, document: document, decoder: json.NewDecoder(bytes.NewReader(document)), number: l.number}
	err := j.readDocument()
	end := j.advance()
	r.lines.seek(start+end, j.number)
	if err != nil {
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			err = errors.New("the JSON is cut short")
		}
		r.Sections[table].Unread.add(j.number, bytes.TrimSpace(document[end:min(len(document), end+shownLength)]), err.Error())
		r.skipToPrompt(table)
	}
	r.leaveTable()
	return true
}

// skipToPrompt passes over the rest of a broken document, whose end cannot be found.
func (r *reader) skipToPrompt(table Table) {
	for r.lines.skip(1); !r.lines.done(); r.lines.skip(1) {
		l := &r.lines.ahead[0]
		if _, _, isPrompt := cutPrompt(l.text); isPrompt {
			return
		}
		if len(l.text) > 0 {
			r.Sections[table].Unread.add(l.number, l.text, "")
		}
	}
}

// jsonReader decodes one entry at a time, so that a large table is never held twice.
type jsonReader struct {
	*reader
	table    Table
	document []byte
	decoder  *json.Decoder
	// number is that of the line which the offset counted is on.
	number, counted int
}

// advance brings the line number up to the decoder's place, and returns that place.
func (j *jsonReader) advance() int {
	offset := int(j.decoder.InputOffset())
	j.number += bytes.Count(j.document[j.counted:offset], []byte("\n"))
	j.counted = offset
	return offset
}

func (j *jsonReader) readDocument() error {
	const deepest = 2 // The list is in an object within the document's own.
	var key any
	for depth := 0; ; {
		token, err := j.decoder.Token()
		if err != nil {
			return err
		}
		switch token {
		case json.Delim('{'):
			depth++
			if depth > deepest {
				return errors.New("the JSON is nested more deeply than that of arp or ndp")
			}
		case json.Delim('}'):
			depth--
			if depth == 0 {
				return nil
			}
		case json.Delim('['):
			if key != "arp-cache" && key != "neighbor-cache" {
				return fmt.Errorf("%.40q is no list of neighbors", fmt.Sprint(key))
			}
			if err := j.readEntries(); err != nil {
				return err
			}
		case "error":
			return errors.New("the command reported an error")
		}
		key = token
	}
}

func (j *jsonReader) readEntries() error {
	var e libxoEntry
	for j.decoder.More() && j.refusal == nil {
		e = libxoEntry{}
		start := j.advance()
		err := j.decoder.Decode(&e)
		if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !wrongType {
			return err
		}
		var n neighbor
		if err == nil && e.fill(j.table, &n) {
			j.addNeighbor(j.table, &n)
		} else {
			j.Sections[j.table].Unread.add(j.number, bytes.TrimLeft(j.document[start:j.decoder.InputOffset()], ", \n"), "")
		}
	}
	return j.refusal
}

func (e *libxoEntry) fill(table Table, n *neighbor) bool {
	*n = neighbor{hostname: []byte(e.Hostname), interfaceName: []byte(e.Interface), ifType: typesByWord[e.Type], left: unknownLifetime}
	switch expires := cmp.Or(e.ARPExpires, e.NDPExpires); {
	case e.Permanent:
		n.left = permanent
	case e.Expired:
		n.left = 0
	case expires != nil:
		n.left = lifetimeOf(*expires)
	}
	if !e.Incomplete && !n.mac.parse([]byte(e.MAC)) || len(e.Interface) > longestName {
		return false
	}
	var isAddress, isState, areFlags bool
	if table == ARP {
		n.ip, isAddress = parseIPv4([]byte(e.IPv4))
		if e.Published {
			n.marks = published
		}
		return isAddress
	}
	n.ip, isAddress = parseIPv6([]byte(e.IPv6))
	n.state, isState = ndpStates[e.State]
	n.marks, areFlags = parseNDPFlags([]byte(e.Flags))
	return isAddress && isState && areFlags
}
