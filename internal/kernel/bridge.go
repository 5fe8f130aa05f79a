package kernel

import (
	"slices"

	"github.com/ngarp/ngarp/parse"
)

// These are from net/if_bridgevar.h. Several sizes follow the size of a word.
const (
	// siocGDrvSpec is SIOCGDRVSPEC, whose struct ifdrv is a name, a command, a length and a pointer.
	siocGDrvSpec = iocInOut | (valueAt+3*wordSize)<<16 | 'i'<<8 | 123

	brdgGifs = 6 // brdgGifs is BRDGGIFS, which lists the members.
	brdgRts  = 7 // brdgRts is BRDGRTS, which lists the hosts.

	// ifbreqSize is the size of a member's record, which has its name and then its flags.
	ifbreqSize = 80
	// ifbifSpan is IFBIF_SPAN. Such a port only gets copies, and is no member.
	ifbifSpan = 0x8
	// ifbareqSize is the size of a host's record: its member's name, a word, a byte and the MAC.
	ifbareqSize   = 24 + 2*wordSize
	ifbareqMACAt  = valueAt + wordSize + 1
	ifbareqVLANAt = valueAt + wordSize + 8
	// These are the offsets of a member's untagged VLAN and of its tags' protocol. Both are zero before FreeBSD 15.
	ifbreqPVIDAt, ifbreqProtocolAt = 48, 50
)

// BridgeHost is a MAC that an if_bridge has heard, and the member that it is behind.
type BridgeHost struct {
	MAC    parse.MAC
	Member string
	VLAN   uint16
}

// BridgeMember is a member of an if_bridge.
type BridgeMember struct {
	Name string
	// Untagged is the VLAN whose frames have no tag on this member, or zero.
	Untagged uint16
	Protocol VLANProtocol
}

// BridgeHosts returns the host table of an if_bridge. Other drivers give the same
// request another meaning, so it must be sent to no other.
func (k *Kernel) BridgeHosts(name string) (hosts []BridgeHost, err error) {
	records, err := k.bridgeList(name, brdgRts, ifbareqSize)
	for record := range slices.Chunk(records, ifbareqSize) {
		hosts = append(hosts, BridgeHost{record[ifbareqMACAt:][:parse.EthernetMACSize], beforeNUL(record[:valueAt]), le.Uint16(record[ifbareqVLANAt:])})
	}
	return hosts, err
}

// BridgeMembers returns the members of an if_bridge, and must be sent to no other.
func (k *Kernel) BridgeMembers(name string) (members []BridgeMember, err error) {
	records, err := k.bridgeList(name, brdgGifs, ifbreqSize)
	for record := range slices.Chunk(records, ifbreqSize) {
		if le.Uint32(record[valueAt:])&ifbifSpan == 0 {
			members = append(members, BridgeMember{beforeNUL(record[:valueAt]), le.Uint16(record[ifbreqPVIDAt:]), VLANProtocol(le.Uint16(record[ifbreqProtocolAt:]))})
		}
	}
	return members, err
}

// bridgeList asks a bridge for one of its lists. The kernel cuts a list to fit
// without saying so, and a buffer that comes back full is therefore tried again.
func (k *Kernel) bridgeList(name string, command uint64, recordSize int) ([]byte, error) {
	// The first try has room for twice the hosts that a bridge keeps by default.
	const fewestRecords, mostRecords, growth = 4096, 1 << 22, 4
	for count := fewestRecords; count <= mostRecords; count *= growth {
		// The request points to a length and a second pointer, and that to the records.
		r, list, records := newRequest(local, siocGDrvSpec, name), make([]byte, 2*wordSize), k.scratch(count*recordSize)
		putWord(r.arg[valueAt:], command)
		putWord(r.arg[valueAt+wordSize:], uint64(len(list)))
		le.PutUint32(list, uint32(len(records)))
		s, err := k.controlSocket(r)
		if err == nil {
			err = uninterrupted(func() error { return s.IndirectIoctl(r.code, r.arg, valueAt+2*wordSize, list, wordSize, records) })
		}
		if err != nil {
			return nil, err
		}
		if filled := int(le.Uint32(list)); filled < len(records) {
			return slices.Clone(records[:filled-filled%recordSize]), nil
		}
	}
	return nil, ENOMEM
}
