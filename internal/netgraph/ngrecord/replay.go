package ngrecord

import (
	"bytes"
	"cmp"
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
	nodes   map[ngmsg.ID]ngmsg.NodeInfo
	replies map[replyKey][]byte
	// hookLists are the recorded replies to ListHooks, and textHooks are the rows of a text.
	hookLists [][]byte
	textHooks []ngctl.Hook
	isText    bool
	// hasList says that the kernel's own list of all nodes was recorded.
	hasList bool

	// These indexes are built on first use, because most readings need few of them.
	names  map[string]ngmsg.ID
	links  map[ngmsg.ID][]ngmsg.LinkInfo
	counts map[string]int
}

type replyKey struct {
	node     ngmsg.ID
	question ngmsg.Question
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
	r := &Replay{nodes: make(map[ngmsg.ID]ngmsg.NodeInfo, expected), replies: make(map[replyKey][]byte, repliesPerNode*expected)}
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
	switch record.Question {
	case ngmsg.ListNodes, ngmsg.ListNames:
		r.hasList = r.hasList || record.Question == ngmsg.ListNodes
		for info := range record.records.All() {
			r.addNode(info)
		}
		return
	case ngmsg.GetNodeInfo, ngmsg.ListHooks:
		info := ngmsg.NodeInfo(record.payload()[:ngmsg.NodeInfoSize])
		r.addNode(info)
		for link := range record.records.All() {
			r.addNode(ngmsg.LinkInfo(link).Peer())
		}
		if record.Question == ngmsg.ListHooks {
			r.hookLists = append(r.hookLists, record.payload())
		}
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
		expected = max(expected, len(listing.Nodes), len(listing.Hooks))
	}
	r := &Replay{nodes: make(map[ngmsg.ID]ngmsg.NodeInfo, min(expected, ngmsg.MostNodes)), isText: true}
	for _, listing := range listings {
		// A node's own line replaces any other mention, since only it has the count of hooks.
		for _, info := range listing.Nodes {
			r.nodes[info.ID()] = info
		}
		for _, hook := range listing.Hooks {
			r.addNode(hook.Link.Peer())
		}
		r.textHooks = append(r.textHooks, listing.Hooks...)
	}
	return r
}

// addNode keeps the first description of each node.
func (r *Replay) addNode(info ngmsg.NodeInfo) {
	if info.ID() != 0 && r.nodes[info.ID()] == nil {
		r.nodes[info.ID()] = info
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
	info := r.nodes[id]
	switch {
	case info == nil && q == ngmsg.GetNodeInfo && !r.hasList:
		return nil, ngmsg.ErrNotAsked // With no list of nodes, nothing proves that there was none.
	case info == nil:
		return nil, ngmsg.ErrGone
	case q == ngmsg.GetNodeInfo:
		return ngmsg.Reply(q, info), nil
	case q == ngmsg.ListHooks && len(r.linksOf(id)) >= info.Hooks():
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
		for _, info := range r.nodes {
			r.counts[string(info.Type())]++
		}
	}
	return r.counts[string(nodeType)]
}

// nodeList lists every node that any reply mentions.
func (r *Replay) nodeList() ([]byte, error) {
	payload := le.AppendUint32(nil, uint32(len(r.nodes)))
	payload = slices.Grow(payload, len(r.nodes)*ngmsg.NodeInfoSize)
	for _, id := range slices.Sorted(maps.Keys(r.nodes)) {
		payload = append(payload, r.nodes[id]...)
	}
	reply := ngmsg.Reply(ngmsg.ListNodes, payload)
	if !r.hasList && !r.isText {
		return reply, ngmsg.ErrPartialList
	}
	return reply, nil
}

func (r *Replay) hookList(info ngmsg.NodeInfo) []byte {
	links := r.linksOf(info.ID())
	payload := slices.Grow(info.WithHooks(len(links)), len(links)*ngmsg.LinkInfoSize)
	for _, link := range links {
		payload = append(payload, link...)
	}
	return ngmsg.Reply(ngmsg.ListHooks, payload)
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
		links := r.linksOf(id)
		if at, found := slices.BinarySearchFunc(links, []byte(hook), compareHook); found {
			return links[at]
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
		for id, info := range r.nodes {
			if old := r.names[string(info.Name())]; old == 0 || id < old {
				r.names[string(info.Name())] = id
			}
		}
	}
	return r.names[name]
}

// linksOf returns the hooks of a node that any list mentions, from either end, in order of name.
func (r *Replay) linksOf(id ngmsg.ID) []ngmsg.LinkInfo {
	if r.links != nil {
		return r.links[id]
	}
	r.links = make(map[ngmsg.ID][]ngmsg.LinkInfo, len(r.nodes))
	for _, payload := range r.hookLists {
		links, _ := ngmsg.Decode(ngmsg.ListHooks, payload) // The reply was checked when it was added.
		for link := range links.All() {
			r.addBothEnds(payload[:ngmsg.NodeInfoSize], link)
		}
	}
	for _, hook := range r.textHooks {
		// A row of text does not say how many hooks its peer has, and the peer's own line does.
		link := hook.Link
		if peer := r.nodes[link.Peer().ID()]; !bytes.Equal(peer, link.Peer()) {
			link = slices.Concat(link[:ngmsg.LinkInfoSize-ngmsg.NodeInfoSize], ngmsg.LinkInfo(peer))
		}
		r.addBothEnds(hook.Node, link)
	}
	for node, links := range r.links {
		if len(links) > 1 {
			r.links[node] = lastOfEachHook(links)
		}
	}
	return r.links[id]
}

func compareHook(link ngmsg.LinkInfo, hook []byte) int { return bytes.Compare(link.Hook(), hook) }

// lastOfEachHook sorts links by name. Of several mentions of one hook, it keeps the last.
func lastOfEachHook(links []ngmsg.LinkInfo) []ngmsg.LinkInfo {
	type mention struct {
		hook  []byte
		order int
	}
	mentions := make([]mention, len(links))
	for i, link := range links {
		mentions[i] = mention{link.Hook(), i}
	}
	slices.SortFunc(mentions, func(a, b mention) int { return cmp.Or(bytes.Compare(a.hook, b.hook), b.order-a.order) })
	mentions = slices.CompactFunc(mentions, func(a, b mention) bool { return bytes.Equal(a.hook, b.hook) })
	kept := make([]ngmsg.LinkInfo, len(mentions))
	for i, m := range mentions {
		kept[i] = links[m.order]
	}
	return kept
}

func (r *Replay) addBothEnds(node ngmsg.NodeInfo, link ngmsg.LinkInfo) {
	r.addLink(node.ID(), link)
	r.addLink(link.Peer().ID(), link.Reversed(node))
}

func (r *Replay) addLink(id ngmsg.ID, link ngmsg.LinkInfo) {
	r.links[id] = append(r.links[id], link)
}
