// Package iface shows and changes one interface without listing the others.
package iface

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
)

// Verb is what a command does to its interface.
type Verb string

// The verbs.
const (
	Set     Verb = "set"
	Create  Verb = "create"
	Destroy Verb = "destroy"
)

// Command is one checked command.
type Command struct {
	Verb Verb
	Name string
	Line int // in a batch file

	parent  string
	tag     uint16
	changes []change
}

type changeKind uint8

const (
	setUp changeKind = iota
	setMTU
	setName
	setDescription
	setIPv6Disabled
	addAddress
	replaceAddress // ifconfig's inet without alias: it takes the first address's place
	removeAddress
)

// change is one step of a command.
type change struct {
	kind   changeKind
	on     bool
	mtu    int
	text   string
	prefix netip.Prefix
	far    netip.Addr // the peer or broadcast address
}

// words is what is left of a command line.
type words []string

func (w *words) peek() string {
	if len(*w) == 0 {
		return ""
	}
	return (*w)[0]
}

func (w *words) take() string {
	word := w.peek()
	*w = (*w)[min(1, len(*w)):]
	return word
}

func (w *words) value(of string) (string, error) {
	if len(*w) == 0 {
		return "", fmt.Errorf("%s needs a value", of)
	}
	return w.take(), nil
}

func (w *words) number(of string, least, most int) (int, error) {
	word, err := w.value(of)
	if err != nil {
		return 0, err
	}
	n, err := strconv.Atoi(word)
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("%s takes a number from %d to %d, not %q", of, least, most, word)
	}
	return n, nil
}

func (w *words) name(of string) (string, error) {
	if len(*w) == 0 {
		return "", fmt.Errorf("%s needs an interface name", of)
	}
	name := w.take()
	return name, CheckName(name)
}

// CheckName refuses a name that the kernel would cut or reject.
func CheckName(name string) error {
	switch {
	case name == "":
		return errors.New("an interface name cannot be empty")
	case len(name) > kernel.MaxName:
		return fmt.Errorf("the interface name %q is too long: it has %d bytes, and the most is %d", name, len(name), kernel.MaxName)
	}
	return nil
}

// AwaitsText reports whether some of ifconfig's words end in one whose value is
// free text, so that the next word must not be taken for an option.
func AwaitsText(line []string) (awaits bool) {
	for _, word := range line {
		awaits = !awaits && slices.Contains([]string{"description", "descr", "name", "vlandev"}, word)
	}
	return awaits
}

// Parse checks a command, given as its verb, its interface and ifconfig's words.
func Parse(line []string) (c Command, err error) {
	if slices.ContainsFunc(line, func(word string) bool { return strings.Contains(word, "\x00") }) {
		return c, errors.New("a word holds a NUL byte")
	}
	w := words(line)
	if c.Verb = Verb(w.take()); c.Verb != Set && c.Verb != Create && c.Verb != Destroy {
		return c, fmt.Errorf("%q is no command; use set, create or destroy", c.Verb)
	}
	if c.Name, err = w.name(string(c.Verb)); err != nil {
		return c, err
	}
	if c.Verb == Destroy && len(w) > 0 {
		return c, fmt.Errorf("destroy takes one interface, and then found %q", w[0])
	}
	for len(w) > 0 && err == nil {
		err = c.parseWord(&w)
	}
	switch {
	case err != nil:
	case (c.parent == "") != (c.tag == 0):
		err = errors.New("vlan and vlandev must both be given")
	case c.Verb == Set && len(c.changes) == 0:
		err = errors.New("set needs something to change, such as up or mtu 1500")
	}
	return c, err
}

func (c *Command) parseWord(w *words) (err error) {
	var step change
	switch word := w.peek(); {
	case word == "vlan" && c.Verb == Create:
		var tag int
		tag, err = w.number(w.take(), 1, 4094)
		c.tag = uint16(tag)
		return err
	case word == "vlandev" && c.Verb == Create:
		c.parent, err = w.name(w.take())
		return err
	case word == "up" || word == "down":
		step = change{kind: setUp, on: w.take() == "up"}
	case word == "mtu":
		step.kind = setMTU
		step.mtu, err = w.number(w.take(), 72, 65535)
	case word == "name":
		step.kind = setName
		step.text, err = w.name(w.take())
	case word == "description" || word == "descr":
		step.kind = setDescription
		step.text, err = w.value(w.take())
	case word == "-description" || word == "-descr":
		step.kind = setDescription
		w.take()
	case word == "ifdisabled" || word == "-ifdisabled":
		step = change{kind: setIPv6Disabled, on: w.take() == "ifdisabled"}
	case word == "inet6" && len(*w) > 1 && strings.HasSuffix((*w)[1], "ifdisabled"):
		w.take()
		return nil
	case word == "inet" || word == "inet6" || isAliasWord(word) || looksLikeAddress(word):
		step, err = parseAddress(w)
	default:
		return fmt.Errorf("%q is not a word of %s; see ngarp iface %s --help", word, c.Verb, c.Verb)
	}
	c.changes = append(c.changes, step)
	return err
}

// String returns the command in a form that reads back the same.
func (c Command) String() string {
	parts := []string{string(c.Verb), quote(c.Name)}
	if c.parent != "" {
		parts = append(parts, fmt.Sprintf("vlan %d vlandev %s", c.tag, quote(c.parent)))
	}
	for _, step := range c.changes {
		parts = append(parts, step.String())
	}
	return strings.Join(parts, " ")
}

func (s change) String() string {
	switch {
	case s.kind == setUp && s.on:
		return "up"
	case s.kind == setUp:
		return "down"
	case s.kind == setMTU:
		return "mtu " + strconv.Itoa(s.mtu)
	case s.kind == setName:
		return "name " + quote(s.text)
	case s.kind == setDescription:
		return "description " + quote(s.text)
	case s.kind == setIPv6Disabled && s.on:
		return "inet6 ifdisabled"
	case s.kind == setIPv6Disabled:
		return "inet6 -ifdisabled"
	}
	return s.addressString()
}
