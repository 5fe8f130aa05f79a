package ngbridge

import (
	"fmt"
	"strconv"

	"github.com/ngarp/ngarp/parse"
)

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
	case askPeerName:
		if far := addressIn(payload); far.IsValid() {
			add("peer", 0, len(payload), far.String())
		}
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
