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
	shelf    shelf
	textRows []listing
	isText   bool
	counted  nodeCount
	// hasList says that the kernel's own list of all nodes was recorded.
	hasList bool

	// These indexes are built on first use, because a full recording needs neither.
	names map[string]ID
	links map[ID]map[string]linkInfo
	// searches counts the names that were looked for without the index.
	searches int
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
		if max(r.shelf.described, len(record.array.records)/linkInfoSize) > MostNodes {
			return &parse.Error{Offset: record.Offset, Err: fmt.Errorf("the recording has more than %d nodes, which is the limit", MostNodes)}
		}
		switch record.Question {
		case askNodes, askNames:
			r.hasList = r.hasList || record.Question == askNodes
			for info := range record.array.all() {
				r.shelf.addInfo(info)
			}
			continue
		case askNodeInfo, askHooks:
			info := nodeInfo(record.payload()[:nodeInfoSize])
			r.shelf.addInfo(info)
			r.addPeers(record.array.records)
			if info.id() != record.Node {
				r.shelf.addReply(info.id(), record.Question, record.reply())
			}
		}
		r.shelf.addReply(record.Node, record.Question, record.reply())
	}
	return nil
}

// prepare makes room for a recording of some size, and drops the indexes that it will outdate.
func (r *Replay) prepare(size int) {
	r.shelf.reserve(size)
	r.names, r.links = nil, nil
}

func (r *Replay) addPeers(links []byte) {
	for link := range slices.Chunk(links, linkInfoSize) {
		r.shelf.addInfo(linkInfo(link).peer())
	}
}

// listings yields every list of hooks, recorded or from text.
func (r *Replay) listings(yield func(listing) bool) {
	for _, reply := range r.shelf.replies {
		if reply.question == askHooks {
			payload := reply.message[HeaderSize:]
			links, _ := decode(askHooks, payload) // Each reply was checked when it was added.
			if !yield(listing{payload[:nodeInfoSize], links.records}) {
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
	if reply := r.shelf.reply(id, q); reply != nil {
		return reply, nil
	}
	info := r.shelf.info(id)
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

func replyTo(q Question, payload []byte) []byte {
	return Header{Question: q, Reply: true}.AppendMessage(nil, payload)
}

func (r *Replay) nodeList() []byte {
	size := countSize + r.shelf.described*nodeInfoSize
	reply := Header{Question: askNodes, Reply: true}.appendHeader(make([]byte, 0, HeaderSize+size), size)
	reply = le.AppendUint32(reply, uint32(r.shelf.described))
	ids := make([]ID, 0, r.shelf.described)
	for info := range r.shelf.infos {
		ids = append(ids, info.id())
	}
	slices.Sort(ids)
	for _, id := range ids {
		reply = append(reply, r.shelf.info(id)...)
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
	reply := r.shelf.reply(id, askHooks)
	if reply == nil {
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

// named returns the node that has a name, or zero. A name can pass to a newer
// node during a recording, and it is the older one that counts.
func (r *Replay) named(name string) (oldest ID) {
	const fewSearches = 8 // These cost less than the index does.
	if r.searches++; r.searches <= fewSearches {
		for info := range r.shelf.infos {
			if string(info.name()) == name && (oldest == 0 || info.id() < oldest) {
				oldest = info.id()
			}
		}
		return oldest
	}
	if r.names == nil {
		r.names = make(map[string]ID, r.shelf.described)
		for info := range r.shelf.infos {
			if old := r.names[string(info.name())]; old == 0 || info.id() < old {
				r.names[string(info.name())] = info.id()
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
