//go:build !wasip1

package router

import (
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
)

// Open opens the running kernel, which must be FreeBSD's. Reading changes
// nothing there. Nodes and circuits need root, and all else needs no privilege.
func Open() (*Router, error) {
	k, err := kernel.Open()
	if err != nil {
		return nil, err
	}
	return &Router{source: live.Source{Kernel: k}, release: k.Close}, nil
}
