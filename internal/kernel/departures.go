package kernel

import (
	"errors"

	"github.com/ngarp/ngarp/parse"
)

// Departures tells which interfaces have gone since it was opened. An interface
// that is destroyed and made again within one second can get the same name, index
// and time of creation, and only this tells the two apart.
type Departures struct {
	socket Socket
	buf    []byte
	gone   map[uint16]bool
	// deaf says that news was lost, so that any interface may have gone.
	deaf bool
}

// Departures starts listening on a routing socket.
func (k *Kernel) Departures() (*Departures, error) {
	s, err := k.socket(routing, raw, 0)
	if err != nil {
		return nil, err
	}
	const roomForNews = 1 << 20
	growReceiveBuffer(s, roomForNews)
	if err := uninterrupted(func() error { return s.SetOption(socketLevel, reportOverflow, 1) }); err != nil {
		s.Close()
		return nil, err
	}
	return &Departures{socket: s, gone: map[uint16]bool{}}, nil
}

// Stayed reports whether it is certain that no interface with an index has gone
// so far. Of a nil Departures nothing is certain.
func (d *Departures) Stayed(index uint16) bool {
	if d == nil {
		return false
	}
	if d.buf == nil {
		d.buf = make([]byte, routingDatagram)
	}
	for !d.deaf {
		news, err := receive(d.socket, d.buf, 0)
		if errors.Is(err, ETIMEDOUT) {
			break
		}
		d.deaf = err != nil
		for messages := parse.NewScanner(news, parse.Auto); messages.Next(); {
			if a := messages.Announcement(); a.Departed {
				d.gone[a.Index] = true
			}
		}
	}
	return !d.deaf && !d.gone[index]
}

// Close stops listening. It does nothing on a nil Departures.
func (d *Departures) Close() {
	if d != nil {
		d.socket.Close()
	}
}
