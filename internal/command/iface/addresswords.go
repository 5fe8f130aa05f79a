package iface

// This file reads the words of one address, such as "inet 192.0.2.1 netmask 0xffffff00 alias".

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"net/netip"
	"strconv"
	"strings"
)

func isAliasWord(word string) bool {
	return word == "alias" || word == "add" || word == "-alias" || word == "delete" || word == "remove"
}

func looksLikeAddress(word string) bool {
	return word != "" && (word[0] >= '0' && word[0] <= '9' && strings.Contains(word, ".") || strings.Contains(word, ":"))
}

// addressWords gathers the words of one address, which come in any order.
type addressWords struct {
	family  string
	ip, far netip.Addr
	length  int // length is negative until it is given.
	alias   string
}

func parseAddress(w *words) (addressStep, error) {
	a := addressWords{length: -1}
	for {
		var err error
		switch word := w.peek(); {
		case (word == "inet" || word == "inet6") && a.family == "" && !a.ip.IsValid():
			a.family = w.take()
		case isAliasWord(word) && a.alias == "":
			a.alias = w.take()
		case !a.ip.IsValid():
			err = a.parseOwn(w)
		case word == "netmask":
			err = a.parseNetmask(w)
		case word == "prefixlen":
			a.length, err = w.number(w.take(), 0, a.ip.BitLen())
		case word == "broadcast" && a.ip.Is4() && !a.far.IsValid():
			w.take()
			err = a.parseFar(w)
		case looksLikeAddress(word) && !a.far.IsValid():
			err = a.parseFar(w)
		default:
			return a.step()
		}
		if err != nil {
			return addressStep{}, err
		}
	}
}

func (a *addressWords) parseOwn(w *words) error {
	word, err := w.value(cmp.Or(a.family, a.alias))
	if err != nil {
		return err
	}
	text, length, hasLength := strings.Cut(word, "/")
	ip, err := netip.ParseAddr(text)
	if err != nil || ip.IsUnspecified() || ip.Is4In6() || a.family != "" && ip.Is6() != (a.family == "inet6") {
		return fmt.Errorf("%q is no %s address", word, cmp.Or(a.family, "IP"))
	}
	a.ip = ip.WithZone("")
	if hasLength {
		a.length, err = (&words{length}).number("the prefix length of "+text, 0, ip.BitLen())
	}
	return err
}

func (a *addressWords) parseFar(w *words) error {
	word, err := w.value("broadcast")
	if err != nil {
		return err
	}
	far, err := netip.ParseAddr(word)
	if err != nil || far.Is6() != a.ip.Is6() {
		return fmt.Errorf("%q is no peer or broadcast address for %v", word, a.ip)
	}
	a.far = far.WithZone("")
	return nil
}

func (a *addressWords) parseNetmask(w *words) error {
	word, err := w.value(w.take())
	if err != nil {
		return err
	}
	digits, isHex := strings.CutPrefix(word, "0x")
	mask, err := strconv.ParseUint(digits, 16, 32)
	if dotted, dottedErr := netip.ParseAddr(word); dottedErr == nil && dotted.Is4() {
		mask, err, isHex = uint64(binary.BigEndian.Uint32(dotted.AsSlice())), nil, true
	}
	a.length = bits.LeadingZeros32(^uint32(mask))
	if err != nil || !isHex || uint32(mask)<<a.length != 0 || a.ip.Is6() {
		return fmt.Errorf("%q is no netmask for %v", word, a.ip)
	}
	return nil
}

func (a *addressWords) step() (addressStep, error) {
	const usualIPv6Length = 64
	s := addressStep{action: addAddress, far: a.far}
	switch {
	case a.alias != "" && a.alias != "alias" && a.alias != "add":
		return addressStep{action: removeAddress, prefix: netip.PrefixFrom(a.ip, a.ip.BitLen())}, nil
	case a.length < 0 && a.ip.Is4():
		return addressStep{}, errors.New(a.ip.String() + " needs a prefix length or a netmask")
	case a.length < 0:
		a.length = usualIPv6Length
	case a.alias == "" && a.ip.Is4():
		s.action = replaceFirstAddress
	}
	s.prefix = netip.PrefixFrom(a.ip, a.length)
	return s, nil
}
