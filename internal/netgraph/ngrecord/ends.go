package ngrecord

import (
	"bytes"
	"cmp"
	"slices"
	"sort"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// peerOffset is where an [ngmsg.LinkInfo] describes the peer, after the names of both hooks.
const peerOffset = 2 * ngmsg.NameSize

// linkEnd is one end of a listed link. Its numbers are places in Replay.data.
type linkEnd struct {
	node ngmsg.ID
	// isFar says that node is the peer in the list, and not its owner.
	isFar       bool
	owner, link int
}

// endsOf returns the hooks of a node that any list mentions, from either end, in order of name.
func (r *Replay) endsOf(id ngmsg.ID) []linkEnd {
	if r.ends == nil {
		r.ends = r.indexEnds()
	}
	ends := r.ends[sort.Search(len(r.ends), func(i int) bool { return r.ends[i].node >= id }):]
	return ends[:sort.Search(len(ends), func(i int) bool { return ends[i].node > id })]
}

// indexEnds sorts all ends by node and name. Of several mentions of one hook, it keeps the last.
func (r *Replay) indexEnds() []linkEnd {
	links := 0
	for _, list := range r.hookLists {
		links += list.Links
	}
	ends := make([]linkEnd, 2*links)
	near, far := ends[:0], ends[links:links]
	for _, list := range r.hookLists {
		for i := range list.Links {
			at := list.LinkAt(i)
			near = append(near, linkEnd{node: r.infoAt(list.At).ID(), owner: list.At, link: at})
			far = append(far, linkEnd{node: r.infoAt(at + peerOffset).ID(), isFar: true, owner: list.At, link: at})
		}
	}
	compare := func(a, b linkEnd) int {
		if a.node != b.node {
			return cmp.Compare(a.node, b.node)
		}
		return bytes.Compare(r.hookOf(a), r.hookOf(b))
	}
	slices.SortFunc(ends, func(a, b linkEnd) int { return cmp.Or(compare(a, b), b.hookAt()-a.hookAt()) })
	return slices.CompactFunc(ends, func(a, b linkEnd) bool { return compare(a, b) == 0 })
}

// hookAt is the place of the hook's name.
func (e linkEnd) hookAt() int {
	if e.isFar {
		return e.link + ngmsg.NameSize
	}
	return e.link
}

func (r *Replay) hookOf(end linkEnd) []byte { return ngmsg.LinkInfo(r.data[end.hookAt():]).Hook() }

// appendLink appends a link as the node at one end would list it.
func (r *Replay) appendLink(b []byte, end linkEnd) []byte {
	link := ngmsg.LinkInfo(r.data[end.link : end.link+ngmsg.LinkInfoSize])
	switch {
	case end.isFar:
		return append(b, link.Reversed(r.infoAt(end.owner))...)
	case r.isText:
		// A row of text does not say how many hooks its peer has, and the peer's own line does.
		return append(append(b, link[:peerOffset]...), r.info(link.Peer().ID())...)
	}
	return append(b, link...)
}
