package view

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/query/top"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

type topColumn = render.Column[top.Row]

const (
	usageKeys   = "rate_in rate_out limit_in limit_out load_in load_out loss_in loss_out drops_in drops_out"
	counterKeys = "packets_in packets_out bytes_in bytes_out"
)

// Top returns the sheet of the top command for a grouping.
func Top(by top.Grouping) *render.Sheet[top.Row] {
	keys, table := "description interface node trunk tags transport tunnel since", "interface circuit tunnel "+usageKeys+" description"
	ofSubscriber := &render.Sheet[router.Subscriber]{Columns: subscriberColumns(nil)}
	borrowed, own := keys+" circuit router", []topColumn(nil)
	if by != top.BySubscriber {
		keys = "trunk tag tunnel subscribers unmeasured"
		table, borrowed, own = keys+" "+usageKeys, "router", groupColumns()
	}
	picked, _ := ofSubscriber.Pick(strings.Fields(borrowed)) // The sheet has these keys.
	all := strings.Fields("time router " + keys + " " + usageKeys + " " + counterKeys)
	return &render.Sheet[top.Row]{
		Columns: slices.Concat(
			own, render.Adapt(picked, "", func(r *top.Row) *router.Subscriber { return &r.Subscriber }),
			usageColumns(func(r *top.Row) router.Usage { return r.Usage }), bothWaysColumns(), counterColumns(), []topColumn{{Key: "time", Write: writeSampleTime}},
		),
		JSON: all, CSV: all, Table: strings.Fields(table),
	}
}

// TopOrder returns some sort keys, followed by the one that puts the busiest first among equals.
func TopOrder(keys []string) []string { return append(slices.Clone(keys), "-rate") }

func writeSampleTime(c *render.Cell, r *top.Row) {
	c.Word(time.Unix(r.Subscriber.Snapshot.Clock.Unix, 0).UTC().Format(time.RFC3339))
}

// bothWaysColumns returns the columns that rank a row by both directions at once.
func bothWaysColumns() []topColumn {
	worse := func(of func(router.Direction) (uint64, bool)) func(*top.Row) (uint64, bool) {
		return func(r *top.Row) (most uint64, known bool) {
			if in, knowsIn := of(r.Usage.In); knowsIn {
				most, known = in, true
			}
			if out, knowsOut := of(r.Usage.Out); knowsOut {
				most, known = max(most, out), true
			}
			return most, known
		}
	}
	rate := figureColumn("rate", func(r *top.Row) (uint64, bool) {
		return r.Usage.In.Now.Rate + r.Usage.Out.Now.Rate, r.Usage.Measured()
	}, appendShortRate)
	rate.Compare = compareFigures(func(r *top.Row) (uint64, bool) {
		in, known := r.Usage.In.Rank()
		out, _ := r.Usage.Out.Rank()
		return in + out, known
	})
	return []topColumn{
		rate,
		figureColumn("load", worse(router.Direction.Load), appendPercent),
		figureColumn("loss", worse(router.Direction.Loss), appendPercent),
	}
}

func groupColumns() []topColumn {
	unmeasured := figureColumn("unmeasured", func(r *top.Row) (uint64, bool) { return r.Group.Unmeasured, true }, nil)
	unmeasured.Notable = func(r *top.Row) bool { return r.Group.Unmeasured > 0 }
	return []topColumn{
		{
			Key: "trunk",
			Write: func(c *render.Cell, r *top.Row) {
				if c.InTable() && !r.Group.Tunnel.IsValid() {
					render.Text(c, cmp.Or(r.Group.Trunk, "(unknown)"))
				} else {
					render.Text(c, r.Group.Trunk)
				}
			},
			Compare: func(a, b *top.Row) int { return join.CompareNames(a.Group.Trunk, b.Group.Trunk) },
		},
		figureColumn("tag", func(r *top.Row) (uint64, bool) { return uint64(r.Group.Tag), r.Group.Tagged }, nil),
		{
			Key:     "tunnel",
			Write:   func(c *render.Cell, r *top.Row) { c.Address(r.Group.Tunnel, nil) },
			Compare: func(a, b *top.Row) int { return a.Group.Tunnel.Compare(b.Group.Tunnel) },
		},
		figureColumn("subscribers", func(r *top.Row) (uint64, bool) { return r.Group.Subscribers, true }, nil),
		unmeasured,
	}
}

// counterColumns has no figure for a group in which nobody has a rate.
func counterColumns() []topColumn {
	counter := func(key string, of func(*top.Row) uint64) topColumn {
		return figureColumn(key, func(r *top.Row) (uint64, bool) { return of(r), r.Group == nil || r.Usage.In.Measured }, nil)
	}
	return []topColumn{
		counter("packets_in", func(r *top.Row) uint64 { return r.In.Packets }),
		counter("packets_out", func(r *top.Row) uint64 { return r.Out.Packets }),
		counter("bytes_in", func(r *top.Row) uint64 { return r.In.Bytes }),
		counter("bytes_out", func(r *top.Row) uint64 { return r.Out.Bytes }),
	}
}
