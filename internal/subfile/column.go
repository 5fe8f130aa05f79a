package subfile

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"math/bits"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/ngbridge"
)

// names has the header of each column, in order.
var names = [...]string{"circuit", "description", "interface", "fib", "kind", "vlanproto", "gateway", "ip", "mac", "routes", "limit_in", "limit_out", "state"}

// All yields each column of the set, in order.
func (c Columns) All() iter.Seq[Columns] {
	return func(yield func(Columns) bool) {
		for one := Circuit; one <= State; one <<= 1 {
			if c.Has(one) && !yield(one) {
				return
			}
		}
	}
}

// String returns the headers of the columns, with commas between them.
func (c Columns) String() string {
	var headers []string
	for one := range c.All() {
		headers = append(headers, names[bits.TrailingZeros16(uint16(one))])
	}
	return strings.Join(headers, ", ")
}

// choices has the two words of each column that is a choice. The first is what an empty cell means.
var choices = map[Columns][2]string{Kind: {"ngeth", "vlan"}, VLANProto: {"802.1q", "802.1ad"}, State: {"up", "suspended"}}

// choice returns the field of a column that is a choice.
func (r *Row) choice(column Columns) *bool {
	switch column {
	case Kind:
		return &r.IsVLAN
	case VLANProto:
		return &r.Is8021ad
	}
	return &r.Suspended
}

// Cell returns the text of one column, with no escapes.
func (r *Row) Cell(column Columns) string {
	switch column {
	case Circuit:
		if r.Circuit.Known() && len(r.Circuit.Tags) == 0 {
			return r.Circuit.Trunk + ":"
		}
		return r.Circuit.String()
	case Description:
		return r.Description
	case Interface:
		return r.Interface
	case FIB:
		return strconv.Itoa(int(r.FIB))
	case Gateway:
		return formatList(r.Gateways)
	case IP:
		return formatList(r.IPs)
	case MAC:
		return r.MAC.String()
	case Routes:
		return formatList(r.Routes)
	case LimitIn:
		return formatRate(r.LimitIn)
	case LimitOut:
		return formatRate(r.LimitOut)
	}
	if *r.choice(column) {
		return choices[column][1]
	}
	return choices[column][0]
}

// Take copies the values of some columns from another row.
func (r *Row) Take(columns Columns, from *Row) {
	for column := range columns.All() {
		switch column {
		case Circuit:
			r.Circuit = from.Circuit
		case Description:
			r.Description = from.Description
		case Interface:
			r.Interface = from.Interface
		case FIB:
			r.FIB = from.FIB
		case Gateway:
			r.Gateways = from.Gateways
		case IP:
			r.IPs = from.IPs
		case MAC:
			r.MAC = from.MAC
		case Routes:
			r.Routes = from.Routes
		case LimitIn:
			r.LimitIn = from.LimitIn
		case LimitOut:
			r.LimitOut = from.LimitOut
		default:
			*r.choice(column) = *from.choice(column)
		}
	}
}

// Check returns an error if a file cannot hold the row, as with an address that no host should have.
func (r *Row) Check() error {
	for column := range AllColumns.All() {
		cell := r.Cell(column)
		if cell == "" {
			continue
		}
		if err := new(Row).set(column, render.Printable(cell), 0); err != nil {
			return fmt.Errorf("its %v: %w", column, err)
		}
	}
	return nil
}

// set reads a cell that is not empty. The unit is the header's, or zero.
func (r *Row) set(column Columns, cell string, unit uint64) (err error) {
	switch column {
	case Circuit:
		r.Circuit, err = parseCircuit(cell)
	case Description:
		r.Description, err = parseDescription(cell)
	case Interface:
		r.Interface, err = parseInterface(cell)
	case FIB:
		r.FIB, err = parseFIB(cell)
	case Gateway:
		r.Gateways, err = parseList(cell, parseGateway, netip.Prefix.Addr)
		slices.SortFunc(r.Gateways, netip.Prefix.Compare)
	case IP:
		r.IPs, err = parseList(cell, parseIP, netip.Addr.Unmap)
		SortIPs(r.IPs)
	case MAC:
		r.MAC, err = parseMAC(cell)
	case Routes:
		r.Routes, err = parseList(cell, parseRoute, netip.Prefix.Masked)
		slices.SortFunc(r.Routes, netip.Prefix.Compare)
	case LimitIn:
		r.LimitIn, err = parseRate(cell, unit)
	case LimitOut:
		r.LimitOut, err = parseRate(cell, unit)
	default:
		*r.choice(column), err = parseChoice(cell, choices[column])
	}
	return err
}

func parseChoice(cell string, words [2]string) (isSecond bool, err error) {
	isSecond = strings.EqualFold(cell, words[1])
	if !isSecond && !strings.EqualFold(cell, words[0]) {
		return false, fmt.Errorf("%.60q is neither %s nor %s", cell, words[0], words[1])
	}
	return isSecond, nil
}

func parseCircuit(cell string) (ngbridge.Circuit, error) {
	const highestTag = 4094
	isReserved := func(tag uint16) bool { return tag == 0 || tag > highestTag }
	circuit := match.ParseCircuit(cell)
	switch {
	case !strings.Contains(cell, ":"):
		return ngbridge.Circuit{}, fmt.Errorf("%.60q has no trunk; write a circuit like ix0:100.10, of which no spreadsheet makes a number or a date", cell)
	case circuit == nil || circuit.Trunk == "" || slices.ContainsFunc(circuit.Tags, isReserved):
		return ngbridge.Circuit{}, fmt.Errorf("%.60q is no circuit; write a trunk and tags from 1 to %d, like ix0:100.10", cell, highestTag)
	}
	trunk, err := parseName(circuit.Trunk, longestInterfaceName)
	return ngbridge.Circuit{Trunk: trunk, Tags: circuit.Tags}, err
}

// These are the kernel's limits in bytes: IFNAMSIZ and the default of net.ifdescr_maxlen, less the final zero.
const longestInterfaceName, longestDescription = 15, 1023

func parseName(cell string, longest int) (string, error) {
	name := strings.TrimSpace(render.FromCSV(cell))
	switch {
	case len(name) > longest:
		return "", fmt.Errorf("%.60q has %d bytes, and the kernel takes %d", name, len(name), longest)
	case strings.Contains(name, "\x00"):
		return "", fmt.Errorf("%.60q has a zero byte, which the kernel does not take", name)
	}
	return name, nil
}

func parseInterface(cell string) (string, error) {
	name, err := parseName(cell, longestInterfaceName)
	if IsKernelsName(name) {
		return "", fmt.Errorf("the kernel hands out names like %s; choose another, or leave the cell empty", name)
	}
	return name, err
}

func parseDescription(cell string) (string, error) {
	name, err := parseName(cell, longestDescription)
	if _, notNumber := parseNumber(name); notNumber == nil && strings.Contains(name, "E+") {
		return "", fmt.Errorf("%.60q is a long number that a spreadsheet has rounded; import the column as text", cell)
	}
	return name, err
}

func parseFIB(cell string) (uint16, error) {
	number, err := parseNumber(cell)
	if err != nil || number != math.Trunc(number) || number < 0 || number > math.MaxUint16 || mayHaveThousandsMark(cell) {
		return 0, fmt.Errorf("%.60q is not the number of a FIB", cell)
	}
	return uint16(number), nil
}

func parseMAC(cell string) ([]byte, error) {
	const ethernetBytes, groupBit = 6, 1
	mac := match.ParseMAC(cell)
	switch {
	case len(mac) != ethernetBytes && strings.Trim(cell, "0123456789.,Ee+") == "":
		return nil, fmt.Errorf("%.60q is no whole MAC; a spreadsheet may have taken it for a number, which colons prevent", cell)
	case len(mac) != ethernetBytes:
		return nil, fmt.Errorf("%.60q is no MAC; write one like 02:00:5e:10:00:01", cell)
	case mac[0]&groupBit != 0 || slices.Max(mac) == 0:
		return nil, fmt.Errorf("%v is not the MAC of a host", mac)
	}
	return mac, nil
}

func formatList[T fmt.Stringer](values []T) string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = value.String()
	}
	return strings.Join(words, " ")
}

// mostInList is how many values a cell may have.
const mostInList = 1024

// parseList reads the values of a cell, of which no two may have the same identity.
func parseList[T any, I comparable](cell string, parse func(string) (T, error), identity func(T) I) ([]T, error) {
	var values []T
	seen := map[I]bool{}
	for word := range strings.FieldsFuncSeq(cell, func(r rune) bool { return unicode.IsSpace(r) || r == ',' || r == ';' }) {
		value, err := parse(word)
		switch {
		case err != nil:
			return nil, err
		case seen[identity(value)]:
			return nil, fmt.Errorf("%v is there twice", identity(value))
		case len(values) == mostInList:
			return nil, fmt.Errorf("it has more than %d values", mostInList)
		}
		values, seen[identity(value)] = append(values, value), true
	}
	if len(values) == 0 {
		return nil, errors.New("it has separators and no value")
	}
	return values, nil
}

func isHost(ip netip.Addr) bool {
	return !ip.Is4In6() && (ip.IsGlobalUnicast() || ip.IsLinkLocalUnicast())
}

func parseIP(word string) (netip.Addr, error) {
	key, _ := match.Parse(word) // A word that it refuses gives no address.
	switch {
	case key.Prefix.IsValid():
		return netip.Addr{}, fmt.Errorf("%s is a prefix; write the address alone, and prefixes under routes", word)
	case !isHost(key.Address):
		return netip.Addr{}, fmt.Errorf("%.60q is not the address of a host; write one like 100.64.1.1, with no leading zeros", word)
	}
	return key.Address, nil
}

func parseGateway(word string) (netip.Prefix, error) {
	gateway, err := netip.ParsePrefix(word)
	switch {
	case err != nil || !isHost(gateway.Addr()) || gateway.Bits() == 0:
		return gateway, fmt.Errorf("%.60q is not an address with its length, like 100.64.0.1/32", word)
	case IsAutomatic(gateway.Addr()):
		return gateway, fmt.Errorf("%v is an address that the kernel makes by itself; leave it out", gateway)
	}
	return gateway, nil
}

func parseRoute(word string) (netip.Prefix, error) {
	prefix, err := netip.ParsePrefix(word)
	switch {
	case err != nil:
		return prefix, fmt.Errorf("%.60q is not a prefix with its length, like 198.18.0.8/29", word)
	case prefix != prefix.Masked():
		return prefix, fmt.Errorf("%v does not start its prefix, which is %v", prefix, prefix.Masked())
	case !isHost(prefix.Addr()) || IsLinkLocal(prefix.Addr()):
		return prefix, fmt.Errorf("%v cannot be routed to a subscriber", prefix)
	}
	return prefix, nil
}
