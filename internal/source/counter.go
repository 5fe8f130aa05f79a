package source

import (
	"context"
	"time"

	"github.com/ngarp/ngarp/ngbridge"
)

// Counter is a [Source] whose counters move, and can be read again at little cost. Its times are the router's uptime.
type Counter interface {
	// Count lists at least the interfaces with some indexes. Index 0 stands for all. It may use the memory of an old list.
	Count(old []byte, indexes ...uint16) (list []byte, at time.Duration, err error)
	// AskNodes lends a graph that has read nothing yet. It does so even if it fails, and no node then answers.
	AskNodes(ask func(*ngbridge.Graph)) error
	WaitUntil(ctx context.Context, uptime time.Duration) error
}
