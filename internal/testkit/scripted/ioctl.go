package scripted

import (
	"bytes"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// readingIoctls names the requests that only read. The numbers are those of a 64-bit host.
var readingIoctls = map[uint32]string{
	0xc0206920: "index", 0xc020692a: "description", 0xc020693a: "vlan", 0xc0206911: "flags", 0xc048696c: "nd",
	0xc020691f: "capabilities", 0xc020695c: "fib", 0xc0306938: "media", 0xc028697b: "bridge", 0xc028698a: "group",
}

// These are from FreeBSD's headers, for a 64-bit host.
const (
	fionread = 0x4004667f // fionread asks how many bytes are queued on a socket.
	valueAt  = 16         // valueAt is IFNAMSIZ, since a request's value follows the name of its interface.

	ndFlagsAt, ndUsualFlags  = 36, 0x21 // The usual flags are ND6_IFF_PERFORMNUD and ND6_IFF_AUTO_LINKLOCAL.
	mediaStatusAt, ifmAValid = 24, 1

	eifaceCapabilities = 0x28 // ng_eiface offers only IFCAP_VLAN_MTU and IFCAP_JUMBO_MTU.
	cardCapabilities   = 0x3b // A network card also offers checksums and VLAN tagging.

	brdgRts                               = 7 // brdgRts asks a bridge for its hosts, and not its members.
	ifbreqSize, ifbareqSize, ifbareqMACAt = 80, 40, 25
)

// SearchesByName returns how many calls have made the kernel search its interfaces for a name.
func (k *Kernel) SearchesByName() (n int) {
	for _, name := range readingIoctls {
		n += k.Count(name)
	}
	return n + k.Count("change") + k.Count("one interface")
}

func (s *socket) named(arg []byte) *join.Interface {
	return s.tables.Interfaces.ByName(strings.TrimRight(string(arg[:valueAt]), "\x00"))
}

func (s *socket) Ioctl(request uint32, arg []byte, _ int, data []byte) error {
	if request == fionread {
		queued := 0
		for _, datagram := range s.Events {
			queued += len(datagram)
		}
		le.PutUint32(arg, uint32(queued))
		return nil
	}
	name, reads := readingIoctls[request]
	if !reads {
		name = "change"
	}
	if err := s.call(name); err != nil {
		return err
	}
	if !reads {
		s.Changes = append(s.Changes, Change{request, bytes.Clone(arg), bytes.Clone(data)})
		return nil
	}
	if name == "group" {
		return s.vlanNames(data)
	}
	ifc := s.named(arg)
	if ifc == nil {
		return kernel.ENXIO
	}
	switch link := s.links[string(ifc.Name)]; name {
	case "index":
		le.PutUint16(arg[valueAt:], ifc.Index)
	case "flags":
		le.PutUint32(arg[valueAt:], uint32(ifc.Flags))
	case "nd":
		le.PutUint32(arg[ndFlagsAt:], ndUsualFlags)
	case "capabilities":
		le.PutUint32(arg[valueAt:], s.capabilities(ifc))
		if link.FiltersTags {
			le.PutUint32(arg[valueAt:], cardCapabilities|uint32(kernel.CanFilterTags))
			le.PutUint32(arg[valueAt+4:], uint32(kernel.CanFilterTags))
		}
	case "fib":
		if link.FIB != nil {
			le.PutUint16(arg[valueAt:], *link.FIB)
		}
	case "media":
		if lifeless, _ := (join.Host{Interfaces: s.tables.Interfaces}).CheckTrunk(&ifc.Interface); lifeless {
			arg[mediaStatusAt] = ifmAValid // The status is valid, and not active.
		}
	case "description":
		if link.Description == "" {
			return kernel.ENOMSG
		}
		le.PutUint32(arg[valueAt:], uint32(len(link.Description)+1))
		if len(link.Description) < len(data) {
			copy(data, link.Description)
		}
	case "vlan":
		if ifc.Type != parse.IfVLAN {
			s.tb.Errorf("the VLAN request went to %s, whose driver may read it as another", ifc.Name)
		}
		if link.Parent != nil {
			copy(data, *link.Parent)
			le.PutUint16(data[valueAt:], *link.Tag)
			le.PutUint16(data[valueAt+2:], link.Protocol)
		}
	}
	return nil
}

// vlanNames serves the members of the group "vlan".
func (s *socket) vlanNames(records []byte) error {
	for ifc := range (join.Host{Interfaces: s.tables.Interfaces}).VLANs() {
		if len(records) == 0 {
			return kernel.EINVAL
		}
		copy(records, ifc.Name)
		records = records[valueAt:]
	}
	return nil
}

// capabilities returns those of ng_eiface if such a node made the interface, and else those of a network card.
func (s *socket) capabilities(ifc *join.Interface) uint32 {
	if s.truth == nil {
		s.truth = ngbridge.New(s.Netgraph, join.Host{Interfaces: s.tables.Interfaces})
	}
	if n := s.truth.Port(&ifc.Interface, nil).Node; n != nil && n.Type == ngbridge.TypeEiface {
		return eifaceCapabilities
	}
	return cardCapabilities
}

// IndirectIoctl serves the two lists of an if_bridge.
func (s *socket) IndirectIoctl(request uint32, arg []byte, _ int, list []byte, _ int, records []byte) error {
	if err := s.call(readingIoctls[request]); err != nil {
		return err
	}
	bridge := s.named(arg)
	if bridge == nil {
		return kernel.ENXIO
	}
	if bridge.Type != parse.IfBridge {
		s.tb.Errorf("a bridge's request went to %s, whose driver may read it as another", bridge.Name)
	}
	var all []byte
	for _, host := range s.links[string(bridge.Name)].BridgeHosts {
		record := make([]byte, ifbreqSize)
		copy(record, host.Member)
		if arg[valueAt] == brdgRts {
			record = record[:ifbareqSize]
			copy(record[ifbareqMACAt:], host.MAC)
		}
		all = append(all, record...)
	}
	le.PutUint32(list, uint32(copy(records, all)))
	return nil
}
