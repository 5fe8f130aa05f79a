package capture

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/ngarp/ngarp/internal/capture/stocktext"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// namedInterfaces returns each interface that the texts name, from the text that says most about it.
func (r *reader) namedInterfaces() (list []*stocktext.Interface, err error) {
	type source struct {
		position int
		text     string
	}
	seen := map[string]source{}
	for _, text := range r.saved {
		for _, ifc := range text.Interfaces {
			old, twice := seen[string(ifc.Name)]
			switch {
			case !twice:
				seen[string(ifc.Name)], list = source{len(list), text.name}, append(list, ifc)
			case ifc.Described && list[old.position].Described:
				return nil, fmt.Errorf("%s and %s both describe interface %q; give one router's files at a time", old.text, text.name, ifc.Name)
			case ifc.Described || !list[old.position].Described && ifc.Type != 0:
				seen[string(ifc.Name)], list[old.position] = source{old.position, text.name}, ifc
			}
		}
	}
	return list, nil
}

// readTextInterfaces adds the interfaces of the texts to the kernel's list, if there
// is one, and takes from ifconfig what a capture would have in links.json.
func (r *reader) readTextInterfaces() error {
	named, err := r.namedInterfaces()
	if err != nil {
		return err
	}
	dumped := r.out.Interfaces
	roles := rolesOf(named)
	more := make([]join.Described, 0, len(named))
	for _, ifc := range named {
		if dumped.ByName(string(ifc.Name)) == nil {
			more = append(more, describe(ifc, roles[string(ifc.Name)]))
		}
	}
	if dumped != nil && r.out.Gaps.Whole(part.Interfaces) && 2*len(more) > len(named) {
		return fmt.Errorf("%s: the files are not of one router at one time: %s lacks most interfaces that the text names, such as %q",
			r.out.Name, r.interfaceList().Name, more[0].Name)
	}
	if err := assignIndexes(more, dumped); err != nil {
		return fmt.Errorf("%s: %w", r.out.Name, err)
	}
	r.out.Interfaces = dumped.With(more)

	whyPartial := r.whyIfconfigIsPartial(named)
	if dumped == nil {
		r.out.Gaps.Add(part.Interfaces, part.Partial, part.NotSaved, whyPartial)
	} else if len(more) > 0 {
		r.out.Gaps.Add(part.Interfaces, part.Partial, part.Unreadable, fmt.Errorf("%s lacks interface %q, which the text names", r.interfaceList().Name, more[0].Name))
	}
	if r.files[Links] == nil && len(r.textsWith(stocktext.Ifconfig)) > 0 {
		r.out.Gaps.Add(part.Links, part.Partial, part.NotSaved, whyPartial)
		r.links, r.unlistedFIBsUnknown = r.linksOf(named), true
	}
	return nil
}

// whyIfconfigIsPartial returns why the texts cannot be taken to describe every interface, or nil.
func (r *reader) whyIfconfigIsPartial(named []*stocktext.Interface) error {
	texts := r.textsWith(stocktext.Ifconfig)
	undescribed := slices.IndexFunc(named, func(ifc *stocktext.Interface) bool { return !ifc.Described || ifc.Incomplete })
	switch {
	case len(texts) == 0:
		return fmt.Errorf("%s has only the names of interfaces; add the output of ifconfig -a", r.out.Name)
	case !slices.ContainsFunc(texts, func(t *savedText) bool { return t.Sections[stocktext.Ifconfig].Narrowed == "" }):
		return fmt.Errorf("%s has only what %q printed; save the output of ifconfig -a", texts[0].name, texts[0].Sections[stocktext.Ifconfig].Narrowed)
	case undescribed >= 0:
		return fmt.Errorf("%s does not describe interface %q in full; save the output of ifconfig -a", r.out.Name, named[undescribed].Name)
	case !slices.ContainsFunc(named, func(ifc *stocktext.Interface) bool { return ifc.Type == parse.IfLoopback }):
		return fmt.Errorf("%s has no loopback interface, and so is not the whole output of ifconfig -a", texts[0].name)
	}
	return nil
}

// role is what the lines about other interfaces say of one.
type role uint8

const (
	vlanParent role = 1 << iota
	laggPort
)

func rolesOf(named []*stocktext.Interface) map[string]role {
	roles := map[string]role{}
	for _, ifc := range named {
		roles[ifc.Parent] |= vlanParent
		for _, port := range ifc.Ports {
			roles[port] |= laggPort
		}
	}
	return roles
}

func describe(ifc *stocktext.Interface, roles role) join.Described {
	d := join.Described{Interface: ifc.Interface, Addresses: ifc.Addresses, Lacks: join.IndexFact | join.CountersFact}
	if !ifc.Described || ifc.Incomplete {
		d.Lacks |= join.LinkFact
	}
	if !ifc.Described {
		d.Flags = parse.InterfaceUp // Otherwise every circuit through the interface would be called down.
	}
	switch {
	case roles&laggPort != 0:
		d.Type = parse.IfLAG
	case d.Type != 0 || roles&vlanParent == 0:
	case bytes.HasPrefix(d.Name, []byte("vlan")) || bytes.ContainsRune(d.Name, '.'):
		d.Type = parse.IfVLAN // Its own tag is not known, so no circuit will be claimed.
	default:
		d.Type = parse.IfEthernet
	}
	return d
}

// assignIndexes makes up an index for each interface. Beside a kernel's list they
// count down from the top, where no dump's entry will point by chance.
func assignIndexes(more []join.Described, dumped *join.Interfaces) error {
	if len(more)+dumped.Len() > stocktext.MostInterfaces {
		return fmt.Errorf("there are more than %d interfaces, which is the limit", stocktext.MostInterfaces)
	}
	next, step := 1, 1
	if dumped != nil {
		next, step = math.MaxUint16, -1
	}
	for i := range more {
		for dumped.ByIndex(uint16(next)) != nil {
			next += step
		}
		more[i].Index = uint16(next)
		next += step
	}
	return nil
}

func (r *reader) linksOf(named []*stocktext.Interface) linkTable {
	links, bridgeOf := make(linkTable, len(named)), map[string]*Link{}
	for _, ifc := range named {
		if !ifc.Described {
			continue
		}
		link := &Link{Name: Text(ifc.Name), Description: Text(ifc.Description), NoEiface: len(ifc.Ports) > 0}
		if ifc.FIB != 0 || !ifc.Incomplete { // ifconfig prints no line for FIB 0.
			link.FIB = &ifc.FIB
		}
		if ifc.HasVLAN {
			link.Parent, link.Tag = new(Text(ifc.Parent)), &ifc.Tag
		}
		for _, member := range ifc.Members {
			link.BridgeMembers, bridgeOf[member] = append(link.BridgeMembers, Text(member)), link
		}
		links[string(link.Name)] = link
	}
	for _, text := range r.saved {
		for _, host := range text.Hosts {
			if bridge := bridgeOf[host.Member]; bridge != nil {
				bridge.BridgeHosts = append(bridge.BridgeHosts, BridgeHost{MAC: MAC(host.MAC), Member: Text(host.Member)})
			}
		}
	}
	return links
}
