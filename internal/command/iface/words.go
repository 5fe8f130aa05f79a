package iface

// This file reads a command from ifconfig's words.

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/parse"
)

const circuitOption = "--circuit"

// Parse checks a command, given as its verb, its interface and ifconfig's words.
func Parse(line []string) (c Command, err error) {
	if slices.ContainsFunc(line, func(word string) bool { return strings.Contains(word, "\x00") }) {
		return c, errors.New("a word holds a NUL byte")
	}
	w := words(line)
	c.Verb = Verb(w.take())
	if c.Verb != Set && c.Verb != Create && c.Verb != Destroy {
		return c, fmt.Errorf("%q is no command; use set, create or destroy", c.Verb)
	}
	if at := slices.Index(w, circuitOption); at >= 0 && c.Verb == Destroy {
		c.Circuit, w = true, slices.Concat(w[:at], w[at+1:])
	}
	check := checkNameOrCircuit
	if c.Verb == Create {
		check = checkName
	}
	c.Name, err = w.name(string(c.Verb), check)
	if err != nil {
		return c, err
	}
	if c.Verb == Destroy && len(w) > 0 {
		return c, fmt.Errorf("destroy takes one interface, and then found %q", w[0])
	}
	p := parser{Command: &c, words: w}
	if err := p.parseWords(); err != nil {
		return c, err
	}
	switch vlan := c.wantedVLAN(); {
	case c.vlan != (vlanStep{}) && (vlan.Parent == "" || vlan.Tag == 0):
		err = errHalfAVLAN
	case (c.vlan.Parent == "") != (c.vlan.Tag == 0) && c.Name != vlanName(vlan):
		err = errHalfAVLAN // The name could supply the other half, but it contradicts this one.
	case c.Verb == Set && len(c.steps) == 0:
		err = errors.New("set needs something to change, such as up or mtu 1500")
	}
	return c, err
}

// parser gathers the steps of one command.
type parser struct {
	*Command
	words
	changes []change
	// openVLAN is the step that the next VLAN word belongs to.
	openVLAN *vlanStep
	// openAddress is the address that the next word of an address may belong to.
	openAddress *addressWords
}

// change is a step, or an address whose words may not all have been read.
type change struct {
	step            step
	address         *addressWords
	beforeAddresses bool
}

// add appends a step, so that words take effect in their order.
func (p *parser) add(s step) { p.changes = append(p.changes, change{step: s}) }

// addBeforeAddresses is for a step that an address depends on. Lines such as
// "inet 192.0.2.1/24 fib 1" rely on ifconfig adding the address last.
func (p *parser) addBeforeAddresses(s step) {
	p.changes = append(p.changes, change{step: s, beforeAddresses: true})
}

func (p *parser) parseWords() error {
	p.openAddress = &addressWords{length: -1}
	for len(p.words) > 0 {
		if err := p.parseWord(); err != nil {
			return err
		}
	}
	if a := p.openAddress; !a.ip.IsValid() && (a.alias != "" || len(a.later) > 0) {
		return fmt.Errorf("%s needs an address", cmp.Or(a.alias, a.later.peek()))
	}
	// The first step that adds an address is the first of late.
	var early, late []step
	for _, c := range p.changes {
		adds := false
		if c.address != nil {
			s, err := c.address.step()
			if err != nil {
				return err
			}
			c.step, adds = s, s.action != removeAddress
		}
		if adds || len(late) > 0 && !c.beforeAddresses {
			late = append(late, c.step)
		} else {
			early = append(early, c.step)
		}
	}
	p.steps = slices.Concat(early, late)
	return nil
}

func (p *parser) parseAddressWord() error {
	if p.openAddress.endsAt(p.words) {
		p.openAddress = &addressWords{length: -1}
	}
	if !p.openAddress.ip.IsValid() && looksLikeAddress(p.peek()) {
		p.changes = append(p.changes, change{address: p.openAddress})
	}
	return p.openAddress.parseWord(&p.words)
}

func (p *parser) parseWord() error {
	if len(p.words) > 1 && p.peek() == "inet6" && switches()[p.words[1]].setting == kernel.NDFlags {
		p.take() // In ifconfig the flags of IPv6 follow the family.
	}
	if isAddressWord(p.peek()) {
		return p.parseAddressWord()
	}
	p.openAddress.interrupted = true
	switch word := p.take(); word {
	case "vlan", "vlandev", "vlanproto":
		return p.parseVLANWord(word)
	case "-vlandev":
		p.openVLAN = nil
		p.addBeforeAddresses(detachStep{})
	case "mtu":
		return p.parseNumber(word, kernel.MTU, 72, math.MaxUint16, p.add)
	case "metric":
		return p.parseNumber(word, kernel.Metric, 0, math.MaxInt32, p.add)
	case "vlanpcp":
		return p.parseNumber(word, kernel.VLANPriority, 0, 7, p.add)
	case "fib":
		return p.parseNumber(word, kernel.FIB, 0, math.MaxUint16, p.addBeforeAddresses)
	case "ether", "link", "lladdr":
		mac, err := p.mac(word)
		p.addBeforeAddresses(macStep{mac})
		return err
	case "name":
		name, err := p.name(word, checkName)
		p.add(renameStep(name))
		return err
	case "description", "descr":
		text, err := p.value(word)
		p.add(descriptionStep(text))
		return err
	case "-description", "-descr":
		p.add(descriptionStep(""))
	default:
		s, known := switches()[word]
		if a := p.openAddress; !known && a.family != "" && !a.ip.IsValid() {
			return fmt.Errorf("%q is no %s address, and not a word of %s", word, a.family, p.Verb)
		}
		if !known {
			return fmt.Errorf("%q is not a word of %s; see ngarp iface %s --help", word, p.Verb, p.Verb)
		}
		p.add(s)
	}
	return nil
}

func (p *parser) parseNumber(word string, setting kernel.Setting, least, most int, add func(step)) error {
	n, err := p.number(word, least, most)
	add(settingStep{words: word + " " + strconv.Itoa(n), setting: setting, bitField: bitField{kernel.AllBits, uint32(n)}})
	return err
}

// parseVLANWord joins the tag, parent and protocol into one step, as the kernel takes them together.
func (p *parser) parseVLANWord(word string) (err error) {
	switch {
	case p.Verb == Create:
		p.openVLAN = &p.vlan
	case p.openVLAN == nil:
		p.openVLAN = new(vlanStep)
		p.addBeforeAddresses(p.openVLAN)
	}
	switch word {
	case "vlan":
		var tag int
		tag, err = p.number(word, 1, highestTag)
		p.openVLAN.Tag = uint16(tag)
	case "vlandev":
		p.openVLAN.Parent, err = p.name(word, checkName)
	default:
		p.openVLAN.Protocol, err = p.protocol(word)
	}
	return err
}

// words is what is left of a command line. The methods that take a value are
// told the word that it belongs to, for their error.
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

func (w *words) name(of string, check func(string) error) (string, error) {
	if len(*w) == 0 {
		return "", fmt.Errorf("%s needs an interface name", of)
	}
	name := w.take()
	return name, check(name)
}

func (w *words) protocol(of string) (kernel.VLANProtocol, error) {
	word, err := w.value(of)
	if err != nil {
		return 0, err
	}
	switch strings.ToLower(word) {
	case "802.1q":
		return kernel.Dot1Q, nil
	case "802.1ad", "qinq":
		return kernel.Dot1AD, nil
	}
	return 0, fmt.Errorf("%s takes 802.1q or 802.1ad, not %q", of, word)
}

// mac reads an Ethernet address, in any spelling that a key may have.
func (w *words) mac(of string) (parse.MAC, error) {
	word, err := w.value(of)
	if err != nil {
		return nil, err
	}
	mac := match.ParseMAC(word)
	if len(mac) != parse.EthernetMACSize {
		return nil, fmt.Errorf("%s takes a MAC such as 02:00:5e:10:00:01, not %q", of, word)
	}
	return mac, nil
}

// checkName refuses a name that the kernel would cut or reject.
func checkName(name string) error {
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
