package source

import (
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// AddParents gives each vlan(4) among some interfaces its parent and tag. Where
// parentOf fails, the note on the interface's port says why.
func AddParents(interfaces []*join.Interface, parentOf func(*parse.Interface) (string, uint16, error)) {
	for _, ifc := range interfaces {
		if ifc.Type != parse.IfVLAN {
			continue
		}
		if name, tag, err := parentOf(&ifc.Interface); err == nil {
			ifc.Detail().Parent, ifc.Detail().Tag = name, tag
		}
	}
}

// BridgeTable gives the member of an if_bridge that each MAC is behind.
type BridgeTable map[string]string

// Add adds a host. A bridge that carries several VLANs can hear one MAC on several
// members. Such a MAC gets an empty name, since an ARP entry does not say which is meant.
func (t BridgeTable) Add(mac parse.MAC, member string) {
	if other, heard := t[string(mac)]; heard && other != member {
		member = ""
	}
	t[string(mac)] = member
}

// HeaderRulesOutEiface reports whether an interface's header length proves that
// no eiface node made it. Up to FreeBSD 14.0, ng_eiface left no room for a tag
// there, as network cards do. Later releases give no such sign.
func HeaderRulesOutEiface(ifc *parse.Interface, osRelDate int) bool {
	const untaggedHeader, release14dot1 = 14, 1401000
	return osRelDate != 0 && osRelDate < release14dot1 && ifc.HeaderLen > untaggedHeader
}
