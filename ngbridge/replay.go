package ngbridge

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ngarp/ngarp/parse"
)

// Replay is a [Conn] that answers from recorded replies or saved ngctl text.
// It works out answers that were not recorded from those that were, so the
// questions need not be the ones first asked. The zero Replay has no nodes.
type Replay struct {
	replies [][]byte
	// position says where in replies the answer to a question is.
	position map[replyKey]int32
	nodes    map[ID]nodeInfo
	textRows []listing
	isText   bool
	counted  nodeCount
	// hasList says that the kernel's own list of all nodes was recorded.
	hasList bool

	// These indexes are built on first use, because a full recording needs neither.
	names map[string]ID
	links map[ID]map[string]linkInfo
}

type replyKey struct {
	node     ID
	question Question
}

// listing is some or all of the hooks of one node.
type listing struct {
	node  nodeInfo
	links []byte
}

// mostHooksByDefault is how many fit in a reply with the default sysctls.
const mostHooksByDefault = 13705

// MostNodes is the most nodes that a Replay takes: sixteen for each of the 65,535
// interfaces that a kernel can have.
const MostNodes = 1 << 20

// mostHooks is the most hooks that a Replay takes from text.
const mostHooks = 4 * MostNodes

// AddRecording adds replies as a [Recorder] keeps them. Those before a fault
// are added too. The Replay keeps recording, which must not change.
func (r *Replay) AddRecording(recording []byte) error {
	r.prepare(len(recording))
	for record, err := range Records(recording) {
		if err != nil {
			return err
		}
		if max(len(r.nodes), len(record.array.records)/linkInfoSize) > MostNodes {
			return &parse.Error{Offset: record.Offset, Err: fmt.Errorf("the recording has more than %d nodes, which is the limit", MostNodes)}
		}
		switch record.Question {
		case askNodes, askNames:
			r.hasList = r.hasList || record.Question == askNodes
			for info := range record.array.all() {
				r.addNode(info)
			}
			continue
		case askNodeInfo, askHooks:
			info := nodeInfo(record.payload()[:nodeInfoSize])
			r.addNode(info)
			r.addPeers(record.array.records)
			r.position[replyKey{info.id(), record.Question}] = int32(len(r.replies))
		}
		r.position[replyKey{record.Node, record.Question}] = int32(len(r.replies))
		r.replies = append(r.replies, record.reply())
	}
	return nil
}

// prepare sizes the tables for a recording, since growing them would leave as much garbage.
func (r *Replay) prepare(size int) {
	if r.nodes == nil {
		const perNode, repliesPerNode = 700, 3
		nodes := min(size/perNode, MostNodes)
		r.replies, r.position = make([][]byte, 0, repliesPerNode*nodes), make(map[replyKey]int32, repliesPerNode*nodes)
		r.nodes = make(map[ID]nodeInfo, nodes)
	}
	r.names, r.links = nil, nil
}

func (r *Replay) addNode(info nodeInfo) {
	if _, known := r.nodes[info.id()]; !known && info.id() != 0 {
		r.nodes[info.id()] = info
	}
}

func (r *Replay) addPeers(links []byte) {
	for link := range slices.Chunk(links, linkInfoSize) {
		r.addNode(linkInfo(link).peer())
	}
}

// listings yields every list of hooks, recorded or from text.
func (r *Replay) listings(yield func(listing) bool) {
	for _, reply := range r.replies {
		// Each reply was checked when it was added.
		if header, _ := ParseHeader(reply); header.Question == askHooks {
			links, _ := decode(askHooks, reply[HeaderSize:])
			if !yield(listing{reply[HeaderSize:][:nodeInfoSize], links.records}) {
				return
			}
		}
	}
	slices.Values(r.textRows)(yield)
}

// Ask implements [Conn].
func (r *Replay) Ask(to Address, q Question) ([]byte, error) {
	if q == askNodes {
		return r.nodeList(), nil
	}
	id, ok := r.resolve(to)
	if !ok {
		return nil, ErrGone
	}
	if reply, recorded := r.recorded(id, q); recorded {
		return reply, nil
	}
	info := r.nodes[id]
	switch {
	case info == nil:
		return nil, ErrGone
	case q == askNodeInfo:
		return replyTo(q, info), nil
	case q == askHooks && len(r.linksOf(id)) >= info.hooks():
		return r.hookList(info), nil
	case r.isText:
		return nil, errNotInText
	case q == askHooks && info.hooks() > mostHooksByDefault:
		return nil, ErrTooBig
	}
	return nil, ErrGone
}

func (r *Replay) recorded(id ID, q Question) (reply []byte, ok bool) {
	at, ok := r.position[replyKey{id, q}]
	if !ok {
		return nil, false
	}
	return r.replies[at], true
}

func replyTo(q Question, payload []byte) []byte {
	return Header{Question: q, Reply: true}.AppendMessage(nil, payload)
}

func (r *Replay) nodeList() []byte {
	size := countSize + len(r.nodes)*nodeInfoSize
	reply := Header{Question: askNodes, Reply: true}.appendHeader(make([]byte, 0, HeaderSize+size), size)
	reply = le.AppendUint32(reply, uint32(len(r.nodes)))
	for _, id := range slices.Sorted(maps.Keys(r.nodes)) {
		reply = append(reply, r.nodes[id]...)
	}
	return reply
}

func (r *Replay) hookList(info nodeInfo) []byte {
	links := r.linksOf(info.id())
	payload := le.AppendUint32(slices.Clone(info[:nodeHooksAt]), uint32(len(links)))
	for _, hook := range slices.Sorted(maps.Keys(links)) {
		payload = append(payload, links[hook]...)
	}
	return replyTo(askHooks, payload)
}

func (r *Replay) resolve(to Address) (id ID, ok bool) {
	id = to.ID
	if id == 0 && to.Name != "" {
		if id = r.named(to.Name); id == 0 {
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
	return link.peer().id(), link.peer().id() != 0
}

// linkAt prefers the node's own listing, which spares indexing all the others.
func (r *Replay) linkAt(id ID, hook string) linkInfo {
	reply, recorded := r.recorded(id, askHooks)
	if !recorded {
		return r.linksOf(id)[hook]
	}
	links, _ := decode(askHooks, reply[HeaderSize:]) // The reply was checked when it was added.
	for link := range links.all() {
		if string(linkInfo(link).hook()) == hook {
			return link
		}
	}
	return nil
}

func (r *Replay) named(name string) ID {
	if r.names == nil {
		r.names = make(map[string]ID, len(r.nodes))
		for id, info := range r.nodes {
			// A name can pass to a newer node during a recording; keep the first.
			if old := r.names[string(info.name())]; old == 0 || id < old {
				r.names[string(info.name())] = id
			}
		}
	}
	return r.names[name]
}

// linksOf returns the hooks of a node that any listing mentions, from either end.
func (r *Replay) linksOf(id ID) map[string]linkInfo {
	if r.links != nil {
		return r.links[id]
	}
	r.links = map[ID]map[string]linkInfo{}
	add := func(id ID, link linkInfo) {
		if r.links[id] == nil {
			r.links[id] = map[string]linkInfo{}
		}
		r.links[id][string(link.hook())] = link
	}
	for l := range r.listings {
		for link := range slices.Chunk(l.links, linkInfoSize) {
			add(l.node.id(), link)
			add(linkInfo(link).peer().id(), slices.Concat[linkInfo](link[nameSize:2*nameSize], link[:nameSize], linkInfo(l.node)))
		}
	}
	return r.links[id]
}
