package stocktext

import (
	"bytes"
	"math"

	"github.com/ngarp/ngarp/parse"
)

// readARP reads a line such as
//
//	gw.example.net (192.0.2.1) at 02:00:5e:10:00:01 on igb0 expires in 1187 seconds [ethernet]
func (r *reader) readARP(text []byte) bool {
	var n neighbor
	n.hostname, text = firstWord(text)
	address, text := firstWord(text)
	if len(address) < 2 || address[0] != '(' || address[len(address)-1] != ')' {
		return false
	}
	ip, ok := parseIPv4(address[1 : len(address)-1])
	if !ok || !cutFirst(&text, "at") {
		return false
	}
	link, text := firstWord(text)
	if !n.mac.parse(link) {
		return false
	}
	// The rest is read from its end, because an interface's name can hold blanks.
	if rest, word := lastWord(text); len(word) > 2 && word[0] == '[' && word[len(word)-1] == ']' {
		text, n.ifType = rest, typesByWord[string(word[1:len(word)-1])]
	}
	if cutLast(&text, "published") {
		n.marks = published
	}
	n.left, ok = cutARPLifetime(&text)
	if !ok {
		return false
	}
	// Up to FreeBSD 13, arp leaves out an interface that has gone. The word "ifscope" is macOS's.
	if len(text) > 0 && (!cutFirst(&text, "on") || len(text) == 0) || len(text) > longestName || bytes.HasSuffix(text, []byte(" ifscope")) {
		return false
	}
	n.ip, n.interfaceName = ip, text
	r.addNeighbor(ARP, &n)
	return true
}

func cutARPLifetime(text *[]byte) (left lifetime, ok bool) {
	switch {
	case cutLast(text, "seconds"):
		var word []byte
		*text, word = lastWord(*text)
		digits, negative := bytes.CutPrefix(word, []byte("-"))
		seconds, ok := number(digits, 10, math.MaxInt32)
		left = lifetimeOf(int32(seconds))
		if negative {
			left = lifetimeOf(-int32(seconds))
		}
		if string(word) == "?" {
			left, ok = unknownLifetime, true
		}
		return left, ok && cutLast(text, "in") && cutLast(text, "expires")
	case cutLast(text, "permanent"):
		return permanent, true
	}
	return 0, cutLast(text, "expired")
}

// typesByWord has the types of interface that arp has a word for.
var typesByWord = map[string]parse.IfType{
	"ethernet": parse.IfEthernet, "vlan": parse.IfVLAN, "bridge": parse.IfBridge, "infiniband": parse.IfInfiniBand,
	"firewire": parse.IfFireWire, "fddi": parse.IfFDDI, "atm": parse.IfATM, "token-ring": parse.IfTokenRing,
}
