package ngrecord

import (
	"fmt"
	"strconv"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/parse"
)

// AppendFields appends the fields of a record that [Records] gave.
func (r *Record) AppendFields(fields []parse.Field) []parse.Field {
	fields = append(fields, parse.Field{Name: "asked", Length: 4, Value: r.Node.String()})
	payload := r.payload()
	add := func(name string, at, length int, value string) {
		fields = append(fields, parse.Field{Name: name, Offset: recordPrefixSize + ngmsg.HeaderSize + at, Length: length, Value: value})
	}
	switch r.Question {
	case ngmsg.GetNodeInfo, ngmsg.ListHooks:
		add("node", 0, ngmsg.NodeInfoSize, describeNode(payload))
	case ngmsg.EifaceName, ngmsg.IfaceName, ngmsg.EtherName:
		add("name", 0, ngmsg.InterfaceNameSize, string(ngmsg.InterfaceName(payload)))
	case ngmsg.IfaceIndex, ngmsg.EtherIndex:
		add("index", 0, 4, strconv.FormatUint(uint64(ngmsg.InterfaceIndex(payload)), 10))
	case ngmsg.PeerName:
		if far := ngmsg.AddressIn(payload); far.IsValid() {
			add("peer", 0, len(payload), far.String())
		}
	case ngmsg.EifaceAddress:
		if link, ok := parse.DecodeLinkAddress(payload); ok {
			add("link", 0, int(payload[0]), fmt.Sprintf("link#%d/%s/%v", link.Index, link.Name, link.MAC))
		}
	}
	at := r.records.Start
	for record := range r.records.All() {
		name, value := describeElement(r.Question, record)
		add(name, at, len(record), value)
		at += len(record)
	}
	return fields
}

func describeElement(q ngmsg.Question, record []byte) (name, value string) {
	switch q {
	case ngmsg.ListHooks:
		l := ngmsg.LinkInfo(record)
		return "hook", fmt.Sprintf("%s to %s of %s", l.Hook(), l.PeerHook(), describeNode(l.Peer()))
	case ngmsg.ListTypes:
		kind, nodes := ngmsg.TypeOf(record)
		return "type", fmt.Sprintf("%s has %d nodes", kind, nodes)
	case ngmsg.VLANTable:
		hook, tag := ngmsg.FilterOf(record)
		return "filter", fmt.Sprintf("%d on %s", tag, hook)
	case ngmsg.BridgeTable, ngmsg.OldBridgeTable:
		mac, hook := ngmsg.HostOf(record)
		return "host", fmt.Sprintf("%v on %s", mac, hook)
	}
	return "node", describeNode(record)
}

func describeNode(n ngmsg.NodeInfo) string {
	return fmt.Sprintf("[%v] %s (%s, %d hooks)", n.ID(), n.Name(), n.Type(), n.Hooks())
}
