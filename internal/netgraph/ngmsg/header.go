package ngmsg

import "fmt"

// HeaderSize is the size of ng_mesg, which starts every request and reply.
const HeaderSize = 56

const (
	messageVersion = 8 // messageVersion is NG_VERSION.
	flagReply      = 1 // flagReply is NGF_RESP.

	// These are the offsets of the fields of ng_mesg.
	versionAt, arglenAt, cmdAt, flagsAt, tokenAt, typecookieAt = 0, 4, 8, 12, 16, 20
)

// Header is the part of ng_mesg that pairs a reply with its request.
type Header struct {
	Question Question
	Token    uint32
	Reply    bool
}

// AppendMessage appends a message with this header.
func (h Header) AppendMessage(b, payload []byte) []byte {
	var header [HeaderSize]byte
	header[versionAt] = messageVersion
	le.PutUint32(header[arglenAt:], uint32(len(payload)))
	le.PutUint32(header[cmdAt:], h.Question.Command)
	if h.Reply {
		header[flagsAt] = flagReply
	}
	le.PutUint32(header[tokenAt:], h.Token)
	le.PutUint32(header[typecookieAt:], h.Question.Cookie)
	return append(append(b, header[:]...), payload...)
}

// ParseHeader decodes the header of msg, and checks that msg is whole.
func ParseHeader(msg []byte) (Header, error) {
	switch {
	case len(msg) < HeaderSize:
		return Header{}, fmt.Errorf("a netgraph message of %d bytes is shorter than its header", len(msg))
	case msg[versionAt] != messageVersion:
		return Header{}, fmt.Errorf("version %d, where netgraph messages have %d", msg[versionAt], messageVersion)
	case uint64(le.Uint32(msg[arglenAt:])) != uint64(len(msg)-HeaderSize):
		return Header{}, fmt.Errorf("a netgraph message promises %d bytes and has %d", le.Uint32(msg[arglenAt:]), len(msg)-HeaderSize)
	}
	return Header{
		Question: Question{Cookie: le.Uint32(msg[typecookieAt:]), Command: le.Uint32(msg[cmdAt:])},
		Token:    le.Uint32(msg[tokenAt:]),
		Reply:    msg[flagsAt]&flagReply != 0,
	}, nil
}

// Reply returns the message that answers a question with a payload.
func Reply(q Question, payload []byte) []byte {
	return Header{Question: q, Reply: true}.AppendMessage(nil, payload)
}

// ParseReply checks a whole reply to a question. It returns the payload, and the array in it if it has one.
func ParseReply(q Question, reply []byte) (payload []byte, records Array, err error) {
	if _, err := ParseHeader(reply); err != nil {
		return nil, Array{}, err
	}
	records, err = Decode(q, reply[HeaderSize:])
	return reply[HeaderSize:], records, err
}
