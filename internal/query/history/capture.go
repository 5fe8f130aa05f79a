package history

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

// Need returns what to read of each capture.
func (q *Question) Need() router.Need {
	return router.Need{
		Selection: router.Selection{Keys: q.key.keys, KeepsOthers: true}, Covering: q.key.addresses,
		Subscribers: true, Descriptions: true, Routes: true, FIBs: true,
	}
}

// AddSnapshot adds a capture, which proves one instant. It keeps no part of the snapshot.
func (q *Question) AddSnapshot(snap *router.Snapshot) error {
	if snap.Clock.Unix <= 0 {
		return fmt.Errorf("%s does not say when it was taken, and so has no place in a history; use ngarp list --from on it", snap.Name)
	}
	outcome, err := query.Judge(snap)
	if err != nil {
		return err
	}
	q.outcome.Merge(outcome)
	taken := time.Unix(snap.Clock.Unix, 0).UTC()
	needed := part.Neighbors | part.Interfaces
	if !q.key.addresses.IsValid() {
		needed |= part.Circuits
	}
	for _, gap := range snap.Gaps {
		q.isDamaged = q.isDamaged || gap.Parts&part.Neighbors != 0 && gap.Extent == part.Partial
	}
	second := span{taken, taken.Add(time.Second - tick)}
	q.hear(snap.Router, taken)
	q.vouch(snap.Router, never)
	if snap.Gaps.Whole(needed) {
		q.vouch(snap.Router, second)
	}
	if q.key.addresses.IsValid() && !snap.Gaps.Whole(part.Routes) {
		q.doubt(second, noRoutesInCapture)
	}
	for i := range snap.Entries {
		row := &snap.Entries[i]
		if row.State == join.StateIncomplete || q.key.addresses.IsValid() && !q.key.addresses.Contains(row.IP) {
			continue
		}
		holder := watchlog.HolderOf(row)
		holder.Description = watchlog.Text(row.Description())
		s := stayOf(holder, row.State.String(), snap.Router, taken)
		if row.Interface != nil {
			s.FIB = row.Interface.FIB
		}
		if s.IsLocal {
			s.fit = q.key.fit(&s.Holder)
		} else {
			s.fit = q.key.keys.Fit(row) // Unlike a log, a capture also knows nodes and the members of bridges.
		}
		if s.fit == match.NoFit {
			q.doubtHidden(row, second)
			continue
		}
		if err := q.keepCaptured(s, row.Port); err != nil {
			return err
		}
	}
	return q.addRoutes(snap, taken)
}

// doubtHidden judges a row that the key does not fit as its line in a log would be judged.
func (q *Question) doubtHidden(row *join.Row, during span) {
	rec := watchlog.Record{Holder: watchlog.HolderOf(row), State: row.State.String(), Note: watchlog.NoteOf(row.Interface, row.Port)}
	if row.Port != nil {
		rec.Transport = row.Port.Transport.String()
	}
	if why := q.key.whyHidden(&rec); why != "" {
		q.doubt(during, why)
	}
}

func (q *Question) keepCaptured(s Stay, port *ngbridge.Port) error {
	s.Unconfirmed = s.Trunk != "" && port.Certainty == ngbridge.Unconfirmed
	s.Trunk, s.Tags, s.Proof = watchlog.Text(strings.Clone(string(s.Trunk))), slices.Clone(s.Tags), Captured
	return q.keep(s)
}

// addRoutes adds the routes to subscribers that the key fits.
func (q *Question) addRoutes(snap *router.Snapshot, taken time.Time) error {
	isAnswered := false
	for sub := range snap.Subscribers() {
		for _, prefix := range routesOf(&sub) {
			holder := watchlog.HolderOf(&join.Row{Interface: sub.Interface, Port: sub.Port})
			// The entries on a member of a bridge are under the bridge's name.
			if bridge := sub.Interface.Details.Bridge; bridge != nil {
				holder.Interface = watchlog.Text(bridge.Name)
			}
			s := q.key.routeStay(stayOf(holder, "", snap.Router, taken), prefix)
			fibs := []join.FIB{{}}
			switch {
			case s.fit == match.NoFit:
				q.doubtHidden(&join.Row{Interface: sub.Interface, Port: sub.Port}, span{taken, taken.Add(time.Second - tick)})
				continue
			case q.key.isWithin(prefix):
				fibs = fibsLeadingTo(snap, sub.Interface, prefix)
			}
			for _, s.FIB = range fibs {
				isAnswered = true
				if err := q.keepCaptured(s, sub.Port); err != nil {
					return err
				}
			}
		}
	}
	for _, lookup := range snap.Covers {
		for _, route := range lookup.Routes {
			if !isAnswered && route.Gateway.IsValid() && !route.Discards() && route.Prefix.Bits() > 0 {
				q.doubt(span{taken, taken.Add(time.Second - tick)}, fmt.Sprintf("%v was routed to %v, which is no known subscriber", route.Prefix, route.Gateway))
			}
		}
	}
	return nil
}

// routesOf leaves out a default route, which leads to an upstream and names no customer.
func routesOf(sub *router.Subscriber) (prefixes []netip.Prefix) {
	service := sub.Interface.Service()
	for _, ip := range service.Hosts {
		prefixes = append(prefixes, netip.PrefixFrom(ip, ip.BitLen()))
	}
	return slices.DeleteFunc(append(prefixes, service.Routes...), func(p netip.Prefix) bool { return p.Bits() == 0 })
}

// fibsLeadingTo returns the FIBs in which a route to an interface is the longest match for the whole key.
func fibsLeadingTo(snap *router.Snapshot, ifc *join.Interface, prefix netip.Prefix) (fibs []join.FIB) {
	bridge := ifc.Details.Bridge
	for _, lookup := range snap.Covers {
		for _, route := range lookup.Routes {
			if route.Prefix == prefix && !route.Discards() && (route.Index == ifc.Index || bridge != nil && route.Index == bridge.Index) {
				fibs = append(fibs, lookup.FIB)
			}
		}
	}
	return fibs
}
