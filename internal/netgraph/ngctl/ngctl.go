// Package ngctl reads saved output of "ngctl list", "ngctl list -l" and "ngctl show".
// Such text holds neither interface names nor VLAN IDs.
package ngctl

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// mostHooks is the most hooks that are taken from a text.
const mostHooks = 4 * ngmsg.MostNodes

// Listing is what a text says, in the form of the kernel's replies.
type Listing struct {
	Nodes []ngmsg.NodeInfo
	Hooks []Hook
	// Shortfall is set if the text lists fewer nodes than its heading counts, as one that was cut short does.
	Shortfall error
}

// Hook is one row of a node's table of hooks.
type Hook struct {
	Node ngmsg.NodeInfo
	Link ngmsg.LinkInfo
}

var errTooManyHooks = fmt.Errorf("the text has more than %d hooks, which is the limit", mostHooks)

// CheckSize refuses a text that is past a limit. It decodes no row, and so takes little time.
func CheckSize(text []byte) error {
	label := []byte("Num hooks:")
	if bytes.Count(text, label) > ngmsg.MostNodes {
		return fmt.Errorf("more than %d lines describe a node, which is the limit", ngmsg.MostNodes)
	}
	hooks := 0
	for afterLabel := range bytes.SplitSeq(text, label) {
		count, rows, _ := bytes.Cut(afterLabel, []byte("\n"))
		if promised, err := strconv.Atoi(string(bytes.TrimSpace(count))); err == nil && promised > 0 {
			hooks += min(promised, bytes.Count(rows, []byte("\n")))
		}
	}
	if hooks > mostHooks {
		return errTooManyHooks
	}
	return nil
}

// Parse reads a text, and passes over prompts and other lines around the output.
// An error names the line, and comes with the nodes before it.
func Parse(text []byte) (Listing, error) {
	var listing Listing
	if err := CheckSize(text); err != nil {
		return listing, err
	}
	var (
		node     ngmsg.NodeInfo
		counted  nodeCount
		rowsLeft int // in the hook table being read
		number   int
	)
	for line := range strings.Lines(string(text)) {
		number++
		line = strings.TrimSpace(line)
		var err error
		switch {
		case strings.HasPrefix(line, "There are "):
			counted.begin(line, number)
		case strings.HasPrefix(line, "Name:") || strings.Contains(line, "Num hooks:"):
			node, err = parseNodeLine(line)
			if err == nil {
				listing.Nodes = append(listing.Nodes, node)
				rowsLeft = 0
				counted.found++
			}
		case strings.HasPrefix(line, "Local hook") && node != nil:
			rowsLeft = node.Hooks()
			const shortestRow = len("a b c 00000001 d\n")
			listing.Hooks = slices.Grow(listing.Hooks, min(rowsLeft, len(text)/shortestRow, mostHooks))
		case rowsLeft > 0 && strings.Trim(line, "- \t") != "":
			var link ngmsg.LinkInfo
			link, err = parseHookRow(line)
			if err == nil {
				listing.Hooks = append(listing.Hooks, Hook{node, link})
				rowsLeft--
			}
		}
		if len(listing.Hooks) > mostHooks {
			err = errTooManyHooks
		}
		if err != nil {
			return listing, fmt.Errorf("line %d: %w: %.80q", number, err, line)
		}
	}
	if node == nil {
		return listing, errors.New(`no line describes a node, as in "Name: ngeth0 Type: eiface ID: 0000000c Num hooks: 1"`)
	}
	listing.Shortfall = counted.shortfall()
	return listing, nil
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

func parseNodeLine(line string) (ngmsg.NodeInfo, error) {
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

func parseHookRow(line string) (ngmsg.LinkInfo, error) {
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
	peer, err := encodeNode(strings.TrimSpace(names[len(hook):]), words[idAt-1], words[idAt], ngmsg.UnknownHooks)
	if err != nil {
		return nil, err
	}
	hooks, err := encodeNames(hook, strings.Join(words[idAt+1:], " "))
	return append(hooks, peer...), err
}

func isID(word string) bool {
	return len(word) == 8 && strings.Trim(word, "0123456789abcdefABCDEF") == ""
}

func encodeNode(name, kind, id string, hooks uint32) (ngmsg.NodeInfo, error) {
	number, err := strconv.ParseUint(id, 16, 32)
	if err != nil || number == 0 {
		return nil, fmt.Errorf("%.20q is no node ID", id)
	}
	if name == "<unnamed>" {
		name = ""
	}
	info, err := encodeNames(name, kind)
	info = binary.LittleEndian.AppendUint32(info, uint32(number))
	return binary.LittleEndian.AppendUint32(info, hooks), err
}

func encodeNames(first, second string) ([]byte, error) {
	if max(len(first), len(second)) >= ngmsg.NameSize {
		return nil, errors.New("a netgraph name has at most 31 characters")
	}
	b := make([]byte, 2*ngmsg.NameSize, ngmsg.LinkInfoSize)
	copy(b, first)
	copy(b[ngmsg.NameSize:], second)
	return b, nil
}
