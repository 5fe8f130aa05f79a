// Package ngrecord writes, reads and replays recordings of netgraph's replies.
package ngrecord

import (
	"encoding/binary"
	"errors"
	"fmt"
	"iter"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/parse"
)

// A recording is replies in any order, each after the ID of the node that was
// asked (0 for the asker's own) and its length.
const recordPrefixSize = 8

var le = binary.LittleEndian

// refusal stands in a recording for the question that a node did not answer. No kernel uses its cookie.
var refusal ngmsg.Question

// isIdentifying reports whether a question is the first by which an eiface or ether node
// is asked for its interface. Older captures lack it for most such nodes of a large router.
func isIdentifying(q ngmsg.Question) bool { return q == ngmsg.EifaceAddress || q == ngmsg.EtherIndex }

// Record is one reply in a recording.
type Record struct {
	Offset   int
	Bytes    []byte // with the prefix
	Node     ngmsg.ID
	Question ngmsg.Question
	records  ngmsg.Array
}

func (r *Record) reply() []byte   { return r.Bytes[recordPrefixSize:] }
func (r *Record) payload() []byte { return r.Bytes[recordPrefixSize+ngmsg.HeaderSize:] }

// Records steps through a recording. A fault ends it, with a [*parse.Error].
func Records(recording []byte) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for offset := 0; offset < len(recording); {
			record, err := readRecord(recording[offset:])
			if err != nil {
				yield(Record{}, &parse.Error{Offset: offset, Err: err})
				return
			}
			record.Offset = offset
			if !yield(record, nil) {
				return
			}
			offset += len(record.Bytes)
		}
	}
}

func readRecord(rest []byte) (Record, error) {
	need := uint64(recordPrefixSize)
	if len(rest) >= recordPrefixSize {
		need += uint64(le.Uint32(rest[4:]))
	}
	if need > uint64(len(rest)) {
		return Record{}, fmt.Errorf("%w: it needs %d bytes, %d are left", parse.ErrTruncated, need, len(rest))
	}
	record := Record{Bytes: rest[:need], Node: ngmsg.ID(le.Uint32(rest))}
	header, err := ngmsg.ParseHeader(record.reply())
	if err == nil {
		record.Question = header.Question
		record.records, err = ngmsg.Decode(header.Question, record.payload())
	}
	if err != nil {
		return Record{}, fmt.Errorf("%w: %w", parse.ErrMalformed, err)
	}
	return record, nil
}

// Recorder is a [ngmsg.Conn] that keeps every reply, for a [Replay] to read later.
type Recorder struct {
	Conn      ngmsg.Conn
	Recording []byte
}

// Ask implements [ngmsg.Conn].
func (r *Recorder) Ask(to ngmsg.Address, q ngmsg.Question) ([]byte, error) {
	reply, err := r.Conn.Ask(to, q)
	if errors.Is(err, ngmsg.ErrGone) && isIdentifying(q) {
		r.add(to.ID, ngmsg.Reply(refusal, nil))
	}
	if err != nil {
		return nil, err
	}
	id := to.ID
	if (q == ngmsg.GetNodeInfo || q == ngmsg.ListHooks) && to != (ngmsg.Address{}) && len(reply) >= ngmsg.HeaderSize+ngmsg.NodeInfoSize {
		id = ngmsg.NodeInfo(reply[ngmsg.HeaderSize:]).ID()
	}
	r.add(id, reply)
	return reply, nil
}

func (r *Recorder) add(asked ngmsg.ID, reply []byte) {
	if need := recordPrefixSize + len(reply); need > cap(r.Recording)-len(r.Recording) {
		// Pages cost nothing until they are written, and append would copy a large recording many times.
		r.Recording = append(make([]byte, 0, 4*(len(r.Recording)+need)), r.Recording...)
	}
	r.Recording = le.AppendUint32(r.Recording, uint32(asked))
	r.Recording = le.AppendUint32(r.Recording, uint32(len(reply)))
	r.Recording = append(r.Recording, reply...)
}

// Prefetch implements [ngmsg.Prefetcher].
func (r *Recorder) Prefetch(nodes []ngmsg.ID, q ngmsg.Question) {
	if prefetcher, ok := r.Conn.(ngmsg.Prefetcher); ok {
		prefetcher.Prefetch(nodes, q)
	}
}

// Fragile implements [ngmsg.FragileConn].
func (r *Recorder) Fragile() bool { return ngmsg.IsFragile(r.Conn) }
