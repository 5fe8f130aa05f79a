package ngbridge

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// AddText adds saved output of "ngctl list", "ngctl list -l" or "ngctl show".
// Prompts and other lines around it are passed over. Such text holds neither
// interface names nor VLAN IDs, so a [Graph] on it matches by name and says so.
// An error names the line; the nodes before it are added.
func (r *Replay) AddText(text []byte) error {
	r.prepare(0)
	r.isText, r.counted = true, nodeCount{}
	if bytes.Count(text, []byte("Num hooks:")) > MostNodes {
		return fmt.Errorf("more than %d lines describe a node, which is the limit", MostNodes)
	}
	var (
		node     nodeInfo
		rowsLeft int // in the hook table being read
		number   int
	)
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		number++
		line = strings.TrimSpace(line)
		var err error
		switch {
		case strings.HasPrefix(line, "There are "):
			r.counted.begin(line, number)
		case strings.HasPrefix(line, "Name:") || strings.Contains(line, "Num hooks:"):
			if node, err = parseNodeLine(line); err == nil {
				r.shelf.replaceInfo(node)
				rowsLeft = 0
				r.counted.found++
			}
		case strings.HasPrefix(line, "Local hook") && node != nil:
			rowsLeft = node.hooks()
		case rowsLeft > 0 && strings.Trim(line, "- \t") != "":
			var link linkInfo
			if link, err = parseHookRow(line); err == nil {
				r.textRows = append(r.textRows, listing{node, link})
				r.addPeers(link)
				rowsLeft--
			}
		}
		if len(r.textRows) > mostHooks {
			err = fmt.Errorf("the text has more than %d hooks, which is the limit", mostHooks)
		}
		if err != nil {
			return fmt.Errorf("line %d: %w: %.80q", number, err, line)
		}
	}
	if node == nil {
		return errors.New(`no line describes a node, as in "Name: ngeth0 Type: eiface ID: 0000000c Num hooks: 1"`)
	}
	return nil
}

// nodeCount compares the heading of "ngctl list" with the lines that follow it.
type nodeCount struct {
	line, promised, found int
	// short is the first listing that fell short of its heading.
	short error
}

// begin starts a listing at a line such as "There are 35 total nodes:".
func (c *nodeCount) begin(heading string, line int) {
	digits, _, _ := strings.Cut(strings.TrimPrefix(heading, "There are "), " ")
	if promised, err := strconv.Atoi(digits); err == nil {
		*c = nodeCount{line: line, promised: promised, short: c.shortfall()}
	}
}

func (c *nodeCount) shortfall() error {
	if c.short != nil || c.found >= c.promised {
		return c.short
	}
	return fmt.Errorf("line %d: the text counts %d nodes, but lists only %d", c.line, c.promised, c.found)
}

// TextShortfall returns an error if the text last given to [Replay.AddText] lists
// fewer nodes than its heading counts, as one that was cut short does.
func (r *Replay) TextShortfall() error { return r.counted.shortfall() }

func parseNodeLine(line string) (nodeInfo, error) {
	// Names may hold spaces but no colon, so the labels cannot occur in them.
	_, rest, _ := strings.Cut(line, "Name:")
	name, rest, _ := strings.Cut(rest, "Type:")
	kind, rest, _ := strings.Cut(rest, "ID:")
	id, count, _ := strings.Cut(rest, "Num hooks:")
	hooks, err := strconv.ParseUint(strings.TrimSpace(count), 10, 31)
	if err != nil {
		return nil, errors.New("a node line needs Name, Type, ID and Num hooks")
	}
	return encodeNode(strings.TrimSpace(name), strings.TrimSpace(kind), strings.TrimSpace(id), uint32(hooks))
}

func parseHookRow(line string) (linkInfo, error) {
	// Names can hold blanks, so the columns are counted from the ID, which can be told by its look.
	words := strings.Fields(line)
	idAt := len(words) - 2
	for idAt >= 3 && !isID(words[idAt]) {
		idAt--
	}
	if idAt < 3 {
		return nil, errors.New("a hook row needs a hook, then the peer's name, type, ID and hook")
	}
	names := line
	for i := len(words) - 1; i >= idAt-1; i-- {
		names = strings.TrimSpace(strings.TrimSuffix(names, words[i]))
	}
	const hookWidth = 15
	hook := words[0]
	if len(names) > hookWidth+1 && names[hookWidth] == ' ' && names[hookWidth+1] != ' ' {
		hook = strings.TrimSpace(names[:hookWidth]) // A hook's name may hold spaces too.
	}
	peer, err := encodeNode(strings.TrimSpace(names[len(hook):]), words[idAt-1], words[idAt], 1)
	if err != nil {
		return nil, err
	}
	hooks, err := encodeNames(hook, strings.Join(words[idAt+1:], " "))
	return append(hooks, peer...), err
}

func isID(word string) bool {
	return len(word) == 8 && strings.Trim(word, "0123456789abcdefABCDEF") == ""
}

func encodeNode(name, kind, id string, hooks uint32) (nodeInfo, error) {
	number, err := strconv.ParseUint(id, 16, 32)
	if err != nil || number == 0 {
		return nil, fmt.Errorf("%.20q is no node ID", id)
	}
	if name == "<unnamed>" {
		name = ""
	}
	info, err := encodeNames(name, kind)
	return le.AppendUint32(le.AppendUint32(info, uint32(number)), hooks), err
}

func encodeNames(first, second string) ([]byte, error) {
	if max(len(first), len(second)) >= nameSize {
		return nil, errors.New("a netgraph name has at most 31 characters")
	}
	b := make([]byte, 2*nameSize, linkInfoSize)
	copy(b, first)
	copy(b[nameSize:], second)
	return b, nil
}
