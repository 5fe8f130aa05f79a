package ask

import (
	"context"
	"time"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/router"
)

// ProbeCapture probes every subscriber of a capture that was begun at some time and has just been taken from a router, and adds the answers to it.
func ProbeCapture(ctx context.Context, from *router.Router, taken *source.Capture, began time.Time, reach Reach) query.Outcome {
	if reach.NoProbe {
		return query.Outcome{}
	}
	snap, err := router.FromSource(capture.ContentsOf(*taken).Recording()).Read(ctx, router.Need{Statuses: true})
	if err != nil {
		return query.Outcome{Warnings: []string{"nobody was probed: " + err.Error()}}
	}
	reach.ProbeAll = true
	outcome := reach.probe(ctx, from, snap, nil)
	if taken.AddProbes(snap.Interfaces) {
		const rounding = 2 // The kernel cuts its clock to seconds, and so does this.
		taken.Clock.ProbedFor = int64(time.Since(began)/time.Second) + rounding
	}
	return outcome
}
