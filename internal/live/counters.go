package live

import (
	"context"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/ngbridge"
)

// Count implements [source.Counter].
func (s Source) Count(old []byte, indexes ...uint16) (list []byte, at time.Duration, err error) {
	s.Kernel.GiveBack(old)
	return timed(s.Kernel, func() ([]byte, error) { return listSome(s.Kernel, kernel.AnyFamily, indexes) })
}

// timed also returns the router's uptime halfway through a dump.
func timed(k *kernel.Kernel, dump func() ([]byte, error)) (data []byte, at time.Duration, err error) {
	before := k.SinceBoot()
	data, err = dump()
	return data, (before + k.SinceBoot()) / 2, err
}

// AskNodes implements [source.Counter].
func (s Source) AskNodes(ask func(*ngbridge.Graph)) error {
	socket, err := s.Kernel.Netgraph()
	if err != nil {
		ask(ngbridge.New(nil, nil))
		return err
	}
	defer socket.Close()
	graph := ngbridge.New(socket, nil)
	ask(graph)
	return graph.Err()
}

// WaitUntil implements [source.Counter].
func (s Source) WaitUntil(ctx context.Context, uptime time.Duration) error {
	s.Kernel.Sleep(ctx, uptime-s.Kernel.SinceBoot())
	return ctx.Err()
}
