package kernel

// This file puts one question to many netgraph nodes.

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// prefetched is what a [Netgraph] keeps for [Netgraph.Prefetch].
type prefetched struct {
	// batch is the messages of the last call, and unread is those that Ask has not come to.
	batch, unread []message
	// helpers are further sockets, since a send blocks its socket until the node has answered.
	helpers []*Netgraph
	// sent is the messages of the batch that went through this socket, and replies holds their answers.
	sent    []*message
	replies []byte
}

const (
	// mostSockets leaves the other CPUs of a large router to forwarding.
	mostSockets = 4
	// leastPerSocket is the number of questions that is worth another socket.
	leastPerSocket = 32
	// largestPrefetched is far more than the reply to any question that is put in batches.
	largestPrefetched = 64 << 10
)

// Prefetch implements [ngmsg.Prefetcher]. Most of the time goes to waiting for a kernel
// thread to answer, so several CPUs ask side by side. What cannot be sent is left to Ask.
func (n *Netgraph) Prefetch(nodes []ngmsg.ID, q ngmsg.Question) {
	n.encoded, n.batch = n.encoded[:0], n.batch[:0]
	for _, id := range nodes {
		n.batch = append(n.batch, n.encode(ngmsg.Address{ID: id}, q, nil))
	}
	var (
		taken atomic.Int32
		group sync.WaitGroup
	)
	for _, helper := range n.openHelpers(min(runtime.GOMAXPROCS(0), mostSockets, len(nodes)/leastPerSocket) - 1) {
		group.Go(func() { helper.exchange(n.batch, &taken) })
	}
	n.exchange(n.batch, &taken)
	group.Wait()
	n.unread = n.batch
}

// openHelpers returns so many further sockets, or as many as can be opened. A kernel that can hang gets none.
func (n *Netgraph) openHelpers(count int) []*Netgraph {
	if n.fragile {
		return nil
	}
	for len(n.helpers) < count {
		helper, err := n.kernel.openNetgraph(largestPrefetched)
		if err != nil {
			return n.helpers
		}
		n.helpers = append(n.helpers, helper)
	}
	return n.helpers[:max(count, 0)]
}

func (n *Netgraph) closeHelpers() {
	for _, helper := range n.helpers {
		helper.Close()
	}
	n.helpers = nil
}

// exchange sends messages of a batch until all are taken, and gives those their replies.
// Reading after each send is slower, since each send switches to a kernel thread and back.
func (n *Netgraph) exchange(batch []message, taken *atomic.Int32) {
	n.sent, n.replies = n.sent[:0], n.replies[:0]
	for at := int(taken.Add(1)) - 1; at < len(batch); at = int(taken.Add(1)) - 1 {
		if m := &batch[at]; n.socket.Send(m.request, m.address) == nil {
			n.sent = append(n.sent, m)
		}
	}
	for _, m := range n.sent {
		reply, err := n.await(m.question, m.token)
		if err != nil {
			m.err = err
			return
		}
		n.replies = append(n.replies, reply...)
		m.reply = n.replies[len(n.replies)-len(reply):]
	}
}

// takePrefetched returns the next message of the batch, if that is what is asked. Any other question ends the batch.
func (n *Netgraph) takePrefetched(to ngmsg.Address, q ngmsg.Question) (m message) {
	if len(n.unread) == 0 || to != (ngmsg.Address{ID: n.unread[0].to}) || q != n.unread[0].question {
		n.unread = nil
		return m
	}
	m, n.unread = n.unread[0], n.unread[1:]
	return m
}
