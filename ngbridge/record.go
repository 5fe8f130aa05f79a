package ngbridge

import (
	"fmt"
	"iter"
	"slices"

	"github.com/ngarp/ngarp/parse"
)

// A recording is replies in any order, each after the ID of the node that was
// asked (0 for the asker's own) and its length.
const recordPrefixSize = 8

// Record is one reply in a recording.
type Record struct {
	Offset   int
	Bytes    []byte // with the prefix
	Node     ID
	Question Question
	array    array
}

func (r *Record) reply() []byte   { return r.Bytes[recordPrefixSize:] }
func (r *Record) payload() []byte { return r.Bytes[recordPrefixSize+HeaderSize:] }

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
	record := Record{Bytes: rest[:need], Node: ID(le.Uint32(rest))}
	header, err := ParseHeader(record.reply())
	if err == nil {
		record.Question = header.Question
		record.array, err = decode(header.Question, record.payload())
	}
	if err != nil {
		return Record{}, fmt.Errorf("%w: %w", parse.ErrMalformed, err)
	}
	return record, nil
}

// Recorder is a [Conn] that keeps every reply, for a [Replay] to read later.
type Recorder struct {
	Conn      Conn
	Recording []byte
}

// Ask implements [Conn].
func (r *Recorder) Ask(to Address, q Question) ([]byte, error) {
	if r.Conn == nil {
		return nil, ErrGone
	}
	reply, err := r.Conn.Ask(to, q)
	if err != nil {
		return nil, err
	}
	id := to.ID
	if (q == askNodeInfo || q == askHooks) && to != (Address{}) && len(reply) >= HeaderSize+nodeInfoSize {
		id = nodeInfo(reply[HeaderSize:]).id()
	}
	// Growing by a quarter at a time, as append does, would copy a large recording many times over.
	if need := 2*countSize + len(reply); cap(r.Recording)-len(r.Recording) < need {
		r.Recording = slices.Grow(r.Recording, 3*(len(r.Recording)+need))
	}
	r.Recording = le.AppendUint32(le.AppendUint32(r.Recording, uint32(id)), uint32(len(reply)))
	r.Recording = append(r.Recording, reply...)
	return reply, nil
}

// Fragile implements [FragileConn].
func (r *Recorder) Fragile() bool { return r != nil && isFragile(r.Conn) }
