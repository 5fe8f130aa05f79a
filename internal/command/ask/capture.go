package ask

import (
	"context"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/router"
)

// ProbeCapture probes every subscriber of a capture that was just taken from a router, and adds the answers to it.
func ProbeCapture(ctx context.Context, from *router.Router, taken *source.Capture, reach Reach) query.Outcome {
	if reach.NoProbe {
		return query.Outcome{}
	}
	snap, err := router.FromSource(capture.ContentsOf(*taken).Recording()).Read(ctx, router.Need{Statuses: true})
	if err != nil {
		return query.Outcome{Warnings: []string{"nobody was probed: " + err.Error()}}
	}
	reach.ProbeAll = true
	outcome := reach.probe(ctx, from, snap, nil)
	taken.AddProbes(snap.Interfaces)
	return outcome
}
