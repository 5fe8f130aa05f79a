package kernel

// This file puts one question to many netgraph nodes.

import (
	"runtime"
	"slices"
	"sync"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
)

// announcement is what [Netgraph.Prefetch] was told. Its nodes are asked in batches, which go to the sockets in turn.
type announcement struct {
	question ngmsg.Question
	nodes    []ngmsg.ID
	sockets  []*Netgraph
	// next is the position of the first node that Ask has not come to, and begun the number of batches that were handed out.
	next, begun, batchSize int
}

// batch is the last questions that went through one socket together. The socket is in use until running is done.
type batch struct {
	running  sync.WaitGroup
	messages []message
	replies  []byte
}

const (
	// mostSockets leaves the other CPUs of a large router to forwarding.
	mostSockets = 4
	// leastPerSocket is the number of questions that is worth another socket.
	leastPerSocket = 32
	// largestBatch is how many questions are sent before their replies are read. 232 small replies fit a socket by default.
	largestBatch = 200
	// largestPrefetched is far more than the reply to any question that is put in batches.
	largestPrefetched = 64 << 10
)

// Prefetch implements [ngmsg.Prefetcher]. Most of the time goes to waiting for a kernel thread to answer,
// so several CPUs ask side by side, and go on while the caller works through the earlier replies.
func (n *Netgraph) Prefetch(nodes []ngmsg.ID, q ngmsg.Question) {
	helpers := n.openHelpers(min(runtime.GOMAXPROCS(0), mostSockets, len(nodes)/leastPerSocket) - 1)
	sockets := append([]*Netgraph{n}, helpers...)
	n.announced = announcement{question: q, nodes: nodes, sockets: sockets, batchSize: min(len(nodes)/len(sockets)+1, largestBatch)}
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

// take returns the message for a question that was announced. Any other question ends the announcement, so no old reply is left over.
func (a *announcement) take(to ngmsg.Address, q ngmsg.Question) message {
	// A node is passed over when the replies of others have told all about it.
	passed := slices.Index(a.nodes[a.next:], to.ID)
	if passed < 0 || q != a.question || to != (ngmsg.Address{ID: to.ID}) {
		*a = announcement{}
		return message{}
	}
	at := a.next + passed
	a.next = at + 1
	current := at / a.batchSize
	for ; a.begun < current+len(a.sockets) && a.begun*a.batchSize < len(a.nodes); a.begun++ {
		socket, rest := a.sockets[a.begun%len(a.sockets)], a.nodes[a.begun*a.batchSize:]
		nodes := rest[:min(a.batchSize, len(rest))]
		socket.running.Wait()
		socket.running.Go(func() { socket.exchange(nodes, q) })
	}
	socket := a.sockets[current%len(a.sockets)]
	socket.running.Wait()
	return socket.messages[at%a.batchSize]
}

// exchange puts a question to some nodes, and then reads their replies. What cannot be sent is left to Ask.
// Reading after each send is slower, since each send switches to a kernel thread and back.
func (n *Netgraph) exchange(nodes []ngmsg.ID, q ngmsg.Question) {
	n.messages, n.replies = n.messages[:0], n.replies[:0]
	for _, id := range nodes {
		request, address := n.encode(ngmsg.Address{ID: id}, q, nil)
		n.messages = append(n.messages, message{token: n.token, sent: n.socket.Send(request, address) == nil})
	}
	for i := range n.messages {
		m := &n.messages[i]
		if !m.sent {
			continue
		}
		reply, err := n.await(q, m.token)
		if err != nil {
			m.err = err
			return
		}
		n.replies = append(n.replies, reply...)
		m.reply = n.replies[len(n.replies)-len(reply):]
	}
}

// message is one question of a batch.
type message struct {
	token uint32
	sent  bool
	// One of these is set once its answer has been waited for.
	reply []byte
	err   error
}
