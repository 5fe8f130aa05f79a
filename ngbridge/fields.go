package ngbridge

import (
	"fmt"
	"strconv"

	"github.com/ngarp/ngarp/parse"
)

// String returns the kernel's name for the question.
func (q Question) String() string {
	switch q {
	case askNodeInfo:
		return "NGM_NODEINFO"
	case askHooks:
		return "NGM_LISTHOOKS"
	case askNames:
		return "NGM_LISTNAMES"
	case askNodes:
		return "NGM_LISTNODES"
	case askTypes:
		return "NGM_LISTTYPES"
	case askEifaceName:
		return "NGM_EIFACE_GET_IFNAME"
	case askEifaceAddress:
		return "NGM_EIFACE_GET_IFADDRS"
	case askIfaceName:
		return "NGM_IFACE_GET_IFNAME"
	case askIfaceIndex:
		return "NGM_IFACE_GET_IFINDEX"
	case askEtherName:
		return "NGM_ETHER_GET_IFNAME"
	case askEtherIndex:
		return "NGM_ETHER_GET_IFINDEX"
	case askFilters:
		return "NGM_VLAN_GET_TABLE"
	case askHosts, askHostsOld:
		return "NGM_BRIDGE_GET_TABLE"
	}
	return fmt.Sprintf("command %d of cookie %d", q.Command, q.Cookie)
}

// AppendFields appends the fields of a record that [Records] gave.
func (r *Record) AppendFields(fields []parse.Field) []parse.Field {
	if len(r.Bytes) < recordPrefixSize+HeaderSize {
		return fields
	}
	fields = append(fields, parse.Field{Name: "asked", Length: 4, Value: r.Node.String()})
	payload := r.payload()
	add := func(name string, at, length int, value string) {
		fields = append(fields, parse.Field{Name: name, Offset: recordPrefixSize + HeaderSize + at, Length: length, Value: value})
	}
	switch r.Question {
	case askNodeInfo, askHooks:
		add("node", 0, nodeInfoSize, nodeInfo(payload).describe())
	case askEifaceName, askIfaceName, askEtherName:
		add("name", 0, interfaceNameSize, string(beforeNUL(payload[:interfaceNameSize])))
	case askIfaceIndex, askEtherIndex:
		add("index", 0, 4, strconv.FormatUint(uint64(le.Uint32(payload)), 10))
	case askEifaceAddress:
		if link, ok := parse.DecodeLinkAddress(payload); ok {
			add("link", 0, int(payload[0]), fmt.Sprintf("link#%d/%s/%v", link.Index, link.Name, link.MAC))
		}
	}
	at := r.array.start
	for record := range r.array.all() {
		name, value := describeElement(r.Question, record)
		add(name, at, len(record), value)
		at += len(record)
	}
	return fields
}

func describeElement(q Question, record []byte) (name, value string) {
	switch q {
	case askHooks:
		l := linkInfo(record)
		return "hook", fmt.Sprintf("%s to %s of %s", l.hook(), l.peerHook(), l.peer().describe())
	case askTypes:
		kind, nodes := typeOf(record)
		return "type", fmt.Sprintf("%s has %d nodes", kind, nodes)
	case askFilters:
		hook, tag := filterOf(record)
		return "filter", fmt.Sprintf("%d on %s", tag, hook)
	case askHosts, askHostsOld:
		mac, hook := hostOf(record)
		return "host", fmt.Sprintf("%v on %s", mac, hook)
	}
	return "node", nodeInfo(record).describe()
}

func (n nodeInfo) describe() string {
	return fmt.Sprintf("[%v] %s (%s, %d hooks)", n.id(), n.name(), n.kind(), n.hooks())
}
