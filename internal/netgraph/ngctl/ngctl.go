// Package ngctl reads saved output of "ngctl list", "ngctl list -l" and "ngctl show".
// Such text holds neither interface names nor VLAN IDs.
package ngctl

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// mostHooks is the most hooks that are taken from a text.
const mostHooks = 4 * ngmsg.MostNodes

// Listing is what a text says, in the form of the kernel's replies.
type Listing struct {
	// Records has each node's description, followed by those of its hooks. It is
	// one block without pointers, so that the garbage collector need not read it.
	Records []byte
	Nodes   []Node
	// Shortfall is set if the text lists fewer nodes than its heading counts, as one that was cut short does.
	Shortfall error
}

// Node is the place of an [ngmsg.NodeInfo] in a block of records, and the number of [ngmsg.LinkInfo] that follow it.
type Node struct{ At, Links int }

// LinkAt returns the place of one of the node's links.
func (n Node) LinkAt(i int) int { return n.At + ngmsg.NodeInfoSize + i*ngmsg.LinkInfoSize }

var errTooManyHooks = fmt.Errorf("the text has more than %d hooks, which is the limit", mostHooks)

// CheckSize refuses a text that is past a limit. It decodes no row, and so takes little time.
func CheckSize(text []byte) error {
	_, _, err := measure(text)
	return err
}

// measure estimates how many nodes and hooks a text describes.
func measure(text []byte) (nodes, hooks int, err error) {
	label := []byte("Num hooks:")
	nodes = bytes.Count(text, label)
	if nodes > ngmsg.MostNodes {
		return 0, 0, fmt.Errorf("more than %d lines describe a node, which is the limit", ngmsg.MostNodes)
	}
	for afterLabel := range bytes.SplitSeq(text, label) {
		count, rows, _ := bytes.Cut(afterLabel, []byte("\n"))
		if promised, err := strconv.Atoi(string(bytes.TrimSpace(count))); err == nil && promised > 0 {
			hooks += min(promised, bytes.Count(rows, []byte("\n")))
		}
	}
	if hooks > mostHooks {
		return 0, 0, errTooManyHooks
	}
	const shortestRow = len("a b c 00000001 d\n")
	return nodes, min(hooks, len(text)/shortestRow), nil
}

// Parse reads a text, and passes over prompts and other lines around the output.
// An error names the line, and comes with the nodes before it.
func Parse(text []byte) (Listing, error) {
	nodes, hooks, err := measure(text)
	if err != nil {
		return Listing{}, err
	}
	listing := Listing{Records: make([]byte, 0, nodes*ngmsg.NodeInfoSize+hooks*ngmsg.LinkInfoSize), Nodes: make([]Node, 0, nodes)}
	var (
		node     ngmsg.NodeInfo
		rows     int
		counted  nodeCount
		rowsLeft int // in the hook table being read
		number   int
	)
	for raw := range bytes.Lines(text) {
		number++
		line := string(bytes.TrimSpace(raw))
		end := len(listing.Records)
		switch {
		case strings.HasPrefix(line, "There are "):
			counted.begin(line, number)
		case strings.HasPrefix(line, "Name:") || strings.Contains(line, "Num hooks:"):
			listing.Records, err = appendNodeLine(listing.Records, line)
			if err == nil {
				node = listing.Records[end:]
				listing.Nodes = append(listing.Nodes, Node{At: end})
				rowsLeft = 0
				counted.found++
			}
		case strings.HasPrefix(line, "Local hook") && node != nil:
			rowsLeft = node.Hooks()
		case rowsLeft > 0 && strings.Trim(line, "- \t") != "":
			listing.Records, err = appendHookRow(listing.Records, line)
			if err == nil {
				listing.Nodes[len(listing.Nodes)-1].Links++
				rows++
				rowsLeft--
			}
		}
		if rows > mostHooks {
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

func appendNodeLine(records []byte, line string) ([]byte, error) {
	// Names may hold spaces but no colon, so the labels cannot occur in them.
	_, rest, _ := strings.Cut(line, "Name:")
	name, rest, _ := strings.Cut(rest, "Type:")
	kind, rest, _ := strings.Cut(rest, "ID:")
	id, count, _ := strings.Cut(rest, "Num hooks:")
	hooks, err := strconv.ParseUint(strings.TrimSpace(count), 10, 31)
	if err != nil {
		return records, errors.New("a node line needs Name, Type, ID and Num hooks")
	}
	return appendNode(records, strings.TrimSpace(name), strings.TrimSpace(kind), strings.TrimSpace(id), uint32(hooks))
}

func appendHookRow(records []byte, line string) ([]byte, error) {
	// Names can hold blanks, so the columns are counted from the ID, which can be told by its look.
	words := strings.Fields(line)
	idAt := len(words) - 2
	for idAt >= 3 && !isID(words[idAt]) {
		idAt--
	}
	if idAt < 3 {
		return records, errors.New("a hook row needs a hook, then the peer's name, type, ID and hook")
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
	records, hookErr := appendNames(records, hook, strings.Join(words[idAt+1:], " "))
	records, peerErr := appendNode(records, strings.TrimSpace(names[len(hook):]), words[idAt-1], words[idAt], ngmsg.UnknownHooks)
	return records, cmp.Or(peerErr, hookErr)
}

func isID(word string) bool {
	return len(word) == 8 && strings.Trim(word, "0123456789abcdefABCDEF") == ""
}

func appendNode(records []byte, name, kind, id string, hooks uint32) ([]byte, error) {
	number, err := strconv.ParseUint(id, 16, 32)
	if err != nil || number == 0 {
		return records, fmt.Errorf("%.20q is no node ID", id)
	}
	if name == "<unnamed>" {
		name = ""
	}
	records, err = appendNames(records, name, kind)
	records = binary.LittleEndian.AppendUint32(records, uint32(number))
	return binary.LittleEndian.AppendUint32(records, hooks), err
}

func appendNames(records []byte, first, second string) ([]byte, error) {
	if max(len(first), len(second)) >= ngmsg.NameSize {
		return records, errors.New("a netgraph name has at most 31 characters")
	}
	var names [2 * ngmsg.NameSize]byte
	copy(names[:], first)
	copy(names[ngmsg.NameSize:], second)
	return append(records, names[:]...), nil
}
