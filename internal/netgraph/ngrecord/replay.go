package ngrecord

import (
	"bytes"
	"fmt"
	"maps"
	"slices"

	"github.com/ngarp/ngarp/internal/netgraph/ngctl"
	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/parse"
)

// Replay is an [ngmsg.Conn] that answers from recorded replies or saved ngctl text.
// It works out answers that were not recorded from those that were, so the
// questions need not be the ones first asked.
type Replay struct {
	// data is the recording, or the records of the texts. The indexes hold places in it
	// and no pointers, which the garbage collector would follow again and again.
	data    []byte
	nodes   map[ngmsg.ID]int
	replies map[replyKey][]byte
	// programs are the replies to BPFProgram, of which a node has one for each hook.
	programs map[programKey][]byte
	// hookLists are the recorded replies to ListHooks, or the tables of a text.
	hookLists []ngctl.Node
	isText    bool
	// hasList says that the kernel's own list of all nodes was recorded.
	hasList bool

	// These indexes are built on first use, because most readings need few of them.
	names  map[string]ngmsg.ID
	ends   []linkEnd
	counts map[string]int
}

type replyKey struct {
	node     ngmsg.ID
	question ngmsg.Question
}

type programKey struct {
	node ngmsg.ID
	hook string
}

const (
	// mostHooksByDefault is how many fit in a reply with the default sysctls.
	mostHooksByDefault = 13705
	// mostAlwaysAsked is the number of nodes of one type up to which every release asked each for its interface.
	mostAlwaysAsked = 64
)

// FromRecording returns a Replay of what a [Recorder] kept, which must not change.
// An error comes with the replies before the fault.
func FromRecording(recording []byte) (*Replay, error) {
	const bytesPerNode, repliesPerNode = 700, 3
	expected := min(len(recording)/bytesPerNode, ngmsg.MostNodes)
	r := &Replay{data: recording, nodes: make(map[ngmsg.ID]int, expected), replies: make(map[replyKey][]byte, repliesPerNode*expected)}
	for record, err := range Records(recording) {
		if err != nil {
			return r, err
		}
		if len(r.nodes) > ngmsg.MostNodes || len(record.Bytes)/ngmsg.LinkInfoSize > ngmsg.MostNodes {
			return r, &parse.Error{Offset: record.Offset, Err: fmt.Errorf("the recording has more than %d nodes, which is the limit", ngmsg.MostNodes)}
		}
		r.add(&record)
	}
	return r, nil
}

func (r *Replay) add(record *Record) {
	payloadAt := record.Offset + recordPrefixSize + ngmsg.HeaderSize
	switch record.Question {
	case ngmsg.ListNodes, ngmsg.ListNames:
		r.hasList = r.hasList || record.Question == ngmsg.ListNodes
		for i := range record.records.Len() {
			r.addNode(payloadAt + record.records.Start + i*ngmsg.NodeInfoSize)
		}
		return
	case ngmsg.BPFProgram:
		if r.programs == nil {
			r.programs = map[programKey][]byte{}
		}
		r.programs[programKey{record.Node, string(ngmsg.Program(record.payload()).Hook())}] = record.reply()
		return
	case ngmsg.GetNodeInfo, ngmsg.ListHooks:
		info := r.infoAt(payloadAt)
		r.addNode(payloadAt)
		r.addHookList(ngctl.Node{At: payloadAt, Links: record.records.Len()})
		if info.ID() != record.Node {
			r.replies[replyKey{info.ID(), record.Question}] = record.reply()
		}
	}
	r.replies[replyKey{record.Node, record.Question}] = record.reply()
}

// FromText returns a Replay of what some ngctl texts say.
func FromText(listings ...ngctl.Listing) *Replay {
	expected := 0
	for _, listing := range listings {
		expected = max(expected, len(listing.Nodes), len(listing.Records)/ngmsg.LinkInfoSize)
	}
	r := &Replay{nodes: make(map[ngmsg.ID]int, min(expected, ngmsg.MostNodes)), isText: true}
	for _, listing := range listings {
		start := len(r.data)
		if start == 0 {
			r.data = slices.Clip(listing.Records)
		} else {
			r.data = append(r.data, listing.Records...)
		}
		for _, node := range listing.Nodes {
			node.At += start
			// A node's own line replaces any other mention, since only it has the count of hooks.
			r.nodes[r.infoAt(node.At).ID()] = node.At
			r.addHookList(node)
		}
	}
	return r
}

func (r *Replay) infoAt(at int) ngmsg.NodeInfo { return r.data[at : at+ngmsg.NodeInfoSize] }

// info returns the description of a node, or nil.
func (r *Replay) info(id ngmsg.ID) ngmsg.NodeInfo {
	if at, known := r.nodes[id]; known {
		return r.infoAt(at)
	}
	return nil
}

// addNode keeps the first description of each node.
func (r *Replay) addNode(at int) {
	if id := r.infoAt(at).ID(); id != 0 && r.info(id) == nil {
		r.nodes[id] = at
	}
}

func (r *Replay) addHookList(list ngctl.Node) {
	for i := range list.Links {
		r.addNode(list.LinkAt(i) + peerOffset)
	}
	if list.Links > 0 {
		r.hookLists = append(r.hookLists, list)
	}
}

// Ask implements [ngmsg.Conn].
func (r *Replay) Ask(to ngmsg.Address, q ngmsg.Question) ([]byte, error) {
	if q == ngmsg.ListNodes {
		return r.nodeList()
	}
	id, ok := r.resolve(to)
	if !ok {
		return nil, ngmsg.ErrGone
	}
	if reply := r.replies[replyKey{id, q}]; reply != nil {
		return reply, nil
	}
	if reply := r.programs[programKey{id, to.About}]; reply != nil && q == ngmsg.BPFProgram {
		return reply, nil
	}
	info := r.info(id)
	switch {
	case info == nil && q == ngmsg.GetNodeInfo && !r.hasList:
		return nil, ngmsg.ErrNotAsked // With no list of nodes, nothing proves that there was none.
	case info == nil:
		return nil, ngmsg.ErrGone
	case q == ngmsg.GetNodeInfo:
		return ngmsg.Reply(q, info), nil
	case q == ngmsg.ListHooks && len(r.endsOf(id)) >= info.Hooks():
		return r.hookList(info), nil
	case r.isText:
		return nil, ngmsg.ErrNotInText
	case q == ngmsg.ListHooks && info.Hooks() > mostHooksByDefault:
		return nil, ngmsg.ErrTooBig
	case isIdentifying(q) && r.replies[replyKey{id, refusal}] == nil && r.countOf(info.Type()) > mostAlwaysAsked:
		return nil, ngmsg.ErrNotAsked
	}
	return nil, ngmsg.ErrGone
}

func (r *Replay) countOf(nodeType []byte) int {
	if r.counts == nil {
		r.counts = map[string]int{}
		for _, at := range r.nodes {
			r.counts[string(r.infoAt(at).Type())]++
		}
	}
	return r.counts[string(nodeType)]
}

// nodeList lists every node that any reply mentions.
func (r *Replay) nodeList() ([]byte, error) {
	reply := le.AppendUint32(newReply(4+len(r.nodes)*ngmsg.NodeInfoSize), uint32(len(r.nodes)))
	for _, id := range slices.Sorted(maps.Keys(r.nodes)) {
		reply = append(reply, r.info(id)...)
	}
	reply = finishReply(ngmsg.ListNodes, reply)
	if !r.hasList && !r.isText {
		return reply, ngmsg.ErrPartialList
	}
	return reply, nil
}

func (r *Replay) hookList(info ngmsg.NodeInfo) []byte {
	ends := r.endsOf(info.ID())
	reply := append(newReply(len(info)+len(ends)*ngmsg.LinkInfoSize), info.WithHooks(len(ends))...)
	for _, end := range ends {
		reply = r.appendLink(reply, end)
	}
	return finishReply(ngmsg.ListHooks, reply)
}

// newReply leaves room for a header, so that a large payload is built in its final place.
func newReply(payloadSize int) []byte {
	return make([]byte, ngmsg.HeaderSize, ngmsg.HeaderSize+payloadSize)
}

func finishReply(q ngmsg.Question, reply []byte) []byte {
	return ngmsg.Header{Question: q, Reply: true}.AppendMessage(reply[:0], reply[ngmsg.HeaderSize:])
}

func (r *Replay) resolve(to ngmsg.Address) (id ngmsg.ID, ok bool) {
	id = to.ID
	if id == 0 && to.Name != "" {
		id = r.named(to.Name)
		if id == 0 {
			return 0, false
		}
	}
	if to.Hook == "" {
		return id, true
	}
	link := r.linkAt(id, to.Hook)
	if link == nil {
		return 0, false
	}
	return link.Peer().ID(), link.Peer().ID() != 0
}

// linkAt prefers the node's own listing, which spares indexing all the others.
func (r *Replay) linkAt(id ngmsg.ID, hook string) ngmsg.LinkInfo {
	reply := r.replies[replyKey{id, ngmsg.ListHooks}]
	if reply == nil {
		ends := r.endsOf(id)
		compare := func(end linkEnd, name []byte) int { return bytes.Compare(r.hookOf(end), name) }
		if at, found := slices.BinarySearchFunc(ends, []byte(hook), compare); found {
			return r.appendLink(nil, ends[at])
		}
		return nil
	}
	links, _ := ngmsg.Decode(ngmsg.ListHooks, reply[ngmsg.HeaderSize:]) // The reply was checked when it was added.
	for link := range links.All() {
		if string(ngmsg.LinkInfo(link).Hook()) == hook {
			return link
		}
	}
	return nil
}

// named returns the node that has a name, or zero. A name can pass to a newer
// node during a recording, and it is the older one that counts.
func (r *Replay) named(name string) ngmsg.ID {
	if r.names == nil {
		r.names = make(map[string]ngmsg.ID, len(r.nodes))
		for id, at := range r.nodes {
			info := r.infoAt(at)
			if old := r.names[string(info.Name())]; old == 0 || id < old {
				r.names[string(info.Name())] = id
			}
		}
	}
	return r.names[name]
}
