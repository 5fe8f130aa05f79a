package parse_test

import (
	"bytes"
	"errors"
	"net/netip"
	"slices"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

// kept returns the routes that are left when some are skipped.
func kept(dump []byte, wanted parse.RouteTest) (routes []parse.Route, err error) {
	s := parse.NewScanner(dump, parse.Auto)
	for s.SkipRoutes(wanted); s.Next(); s.SkipRoutes(wanted) {
		routes = append(routes, s.Route())
	}
	return routes, s.Err()
}

func TestSkippingRoutesLeavesTheWantedOnes(t *testing.T) {
	for _, name := range append(recorded.Names(t, "edge"), "isp", "bras") {
		dump := recorded.File(t, name, "routes.bin")
		var all []parse.Route
		for s := parse.NewScanner(dump, parse.Auto); s.Next(); {
			all = append(all, s.Route())
		}
		for _, route := range all {
			got, err := kept(dump, func(index uint16, destination []byte) bool {
				return index == route.Index && bytes.Equal(destination, route.Prefix.Addr().AsSlice())
			})
			if err != nil || !slices.Contains(got, route) || 2*len(got) > len(all) {
				t.Errorf("%s: looking for %+v leaves %d of %d routes: %v", name, route, len(got), len(all), err)
			}
		}
	}
}

func TestSkippingRoutesStopsAtWhatItCannotJudge(t *testing.T) {
	record := func(prefix string) []byte {
		return synth.AMD64.AppendRoute(nil, parse.Route{Prefix: netip.MustParsePrefix(prefix), Index: 3})
	}
	const destinationAt, gatewayAt = 152, 168
	plain, none := record("192.0.2.0/24"), func(uint16, []byte) bool { return false }
	for name, c := range map[string]struct {
		next []byte
		left int
		err  error
	}{
		"another route":             {record("2001:db8::/48"), 0, nil},
		"a zone in the destination": {patched(record("fe80::/64"), destinationAt+11, 3), 1, nil},
		"another family":            {patched(plain, destinationAt+1, 9), 1, nil},
		"an interface":              {ifRecord, 1, nil},
		"a cut route":               {plain[:100], 0, parse.ErrTruncated},
		"no room for the gateway":   {patched(plain[:gatewayAt], 0, gatewayAt), 0, parse.ErrMalformed},
	} {
		if got, err := kept(slices.Concat(plain, c.next), none); len(got) != c.left || !errors.Is(err, c.err) {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}
