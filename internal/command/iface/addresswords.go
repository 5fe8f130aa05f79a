package iface

// This file reads the words of one address, such as "inet 192.0.2.1 netmask 0xffffff00 alias".

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

func isAliasWord(word string) bool {
	return word == "alias" || word == "add" || word == "-alias" || word == "delete" || word == "remove"
}

func looksLikeAddress(word string) bool {
	return word != "" && (word[0] >= '0' && word[0] <= '9' && strings.Contains(word, ".") || strings.Contains(word, ":"))
}

func isRemovalWord(word string) bool { return isAliasWord(word) && word != "alias" && word != "add" }

func isAddressWord(word string) bool {
	return slices.Contains([]string{"inet", "inet6", "netmask", "prefixlen", "broadcast"}, word) || isAliasWord(word) || looksLikeAddress(word)
}

// addressWords gathers the words of one address. As in ifconfig they come in any
// order, and other words may stand between them.
type addressWords struct {
	family, alias string
	ip, far       netip.Addr
	length        int // length is negative until it is given.
	// later holds the words that cannot be checked until the address is known.
	later words
	// interrupted says that the last word was not one of this address.
	interrupted bool
}

// endsAt reports whether the next word begins another address. Unlike a line of ifconfig, a command may have several.
func (a *addressWords) endsAt(w words) bool {
	switch word := w.take(); {
	case !a.ip.IsValid():
		return false
	case word == "inet", word == "inet6":
		return true
	case isAliasWord(word):
		leadsAddress := w.peek() == "inet" || w.peek() == "inet6" || looksLikeAddress(w.peek())
		isWhole := a.length >= 0 || a.ip.Is6() || isRemovalWord(word)
		return leadsAddress && (a.alias != "" || a.interrupted && isWhole)
	case looksLikeAddress(word):
		return a.far.IsValid() || a.interrupted && (strings.Contains(word, "/") || strings.Contains(word, ":") != a.ip.Is6())
	}
	return false
}

func (a *addressWords) parseWord(w *words) error {
	a.interrupted = false
	switch word := w.peek(); {
	case word == "inet", word == "inet6":
		a.family = w.take()
		if len(*w) == 0 {
			return fmt.Errorf("%s needs a value", word)
		}
	case isAliasWord(word):
		if a.alias != "" && isRemovalWord(a.alias) != isRemovalWord(word) {
			return fmt.Errorf("%s and %s contradict each other", a.alias, word)
		}
		a.alias = w.take()
	case looksLikeAddress(word) && !a.ip.IsValid():
		err := a.parseOwn(w.take())
		for err == nil && len(a.later) > 0 {
			err = a.parseWord(&a.later)
		}
		return err
	case looksLikeAddress(word):
		return a.parseFar(w)
	case !a.ip.IsValid():
		value, err := w.value(w.take())
		a.later = append(a.later, word, value)
		return err
	case word == "netmask":
		return a.parseNetmask(w)
	case word == "prefixlen":
		length, err := w.number(w.take(), 0, a.ip.BitLen())
		a.length = length
		return err
	case a.ip.Is6() || a.far.IsValid():
		return fmt.Errorf("broadcast does not go with %v, which is IPv6 or has a far address already", a.ip)
	default:
		w.take()
		return a.parseFar(w)
	}
	return nil
}

func (a *addressWords) parseOwn(word string) error {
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
	case isRemovalWord(a.alias):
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
