package history_test

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/query/history"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

// routedLog has ann's /24, within it bob's /29 for a while and a blackhole, and cy's /16 in another FIB.
var routedLog = strings.ReplaceAll(`{"time":"@00:00.000Z","event":"start","format":2,"router":"r"}
{"time":"@00:00.000Z","event":"routed","prefix":"10.0.0.0/24","interface":"a","ifindex":1,"description":"ann","fib":0}
{"time":"@00:00.000Z","event":"routed","prefix":"10.0.0.64/26","fib":0,"elsewhere":true}
{"time":"@00:00.000Z","event":"routed","prefix":"10.0.0.128/25","interface":"c","ifindex":3,"description":"cy","fib":1}
{"time":"@00:00.000Z","event":"present","ip":"10.0.0.20","interface":"a","ifindex":1,"description":"ann","fib":0}
{"time":"@00:00.000Z","event":"present","ip":"10.0.0.21","interface":"b","ifindex":2,"description":"bob","fib":0}
{"time":"@00:11.000Z","event":"routed","prefix":"10.0.0.0/29","interface":"b","ifindex":2,"description":"bob","fib":0,"since":"@00:10.000Z"}
{"time":"@00:21.000Z","event":"unrouted","prefix":"10.0.0.0/29","interface":"b","ifindex":2,"description":"bob","fib":0,"since":"@00:20.000Z"}
{"time":"@00:41.000Z","event":"unfollowed","prefix":"10.0.0.0/28","ifindex":9,"fib":0,"since":"@00:40.000Z"}
{"time":"@00:41.000Z","event":"unfollowed","prefix":"10.0.0.128/25","ifindex":9,"fib":2,"since":"@00:40.000Z"}
{"time":"@00:41.000Z","event":"unfollowed","prefix":"::/0","fib":0,"since":"@00:40.000Z"}
{"time":"@00:50.000Z","event":"followed","prefix":"10.0.0.0/28","ifindex":9,"fib":0}
{"time":"@00:56.000Z","event":"unfollowed","prefix":"0.0.0.0/0","fib":0,"elsewhere":true,"since":"@00:55.000Z"}
{"time":"@01:01.000Z","event":"beat","confirmed":"@01:00.000Z"}
{"time":"@01:30.000Z","event":"beat"}
`, "@", "2026-03-10T14:")

func TestAnAddressIsAnsweredByItsLongestRoute(t *testing.T) {
	for _, c := range []struct {
		key, at string
		want    []string
	}{
		{"10.0.0.3", "00:05", []string{`00:00.000Z to 00:09.999Z 10.0.0.3 route 10.0.0.0/24 "ann"`}},
		{"10.0.0.3", "00:10.5", []string{"unknown", "before", "after"}},
		{"10.0.0.3", "00:15", []string{`00:11.000Z to 00:20.000Z 10.0.0.3 route 10.0.0.0/29 "bob"`}},
		{"10.0.0.3", "00:45", []string{"unknown", "before", "after"}},
		{"10.0.0.3", "00:57", []string{`00:50.001Z to 01:00.000Z 10.0.0.3 route 10.0.0.0/24 "ann"`}},
		{"10.0.0.3", "01:15", []string{"unknown", "before"}},
		{"10.0.0.70", "00:15", []string{"nobody"}},
		{"10.0.0.70", "00:45", []string{"nobody"}},
		{"10.0.0.70", "00:57", []string{"unknown"}},
		{"2001:db8::1", "00:15", []string{"nobody"}},
		{"2001:db8::1", "00:45", []string{"unknown"}},
		{"10.0.0.200", "00:15", []string{`00:00.000Z to 01:00.000Z 10.0.0.200 route 10.0.0.0/24 "ann"`, `00:00.000Z to 01:00.000Z 10.0.0.200 route 10.0.0.128/25 "cy"`}},
		{"10.0.0.20", "00:15", []string{`00:00.000Z to 01:00.000Z 10.0.0.20 "ann"`}},
		{"10.0.0.21", "00:15", []string{`00:00.000Z to 01:00.000Z 10.0.0.21 route 10.0.0.0/24 "ann" on a of r by a route; the entry and`, `00:00.000Z to 01:00.000Z 10.0.0.21 "bob" on b of r the entry and`}},
		{"cy", "00:15", []string{`00:00.000Z to 01:00.000Z route 10.0.0.128/25 "cy"`}},
		{"dee", "00:15", []string{"nobody"}},
		{"dee", "01:15", []string{"unknown"}},
	} {
		if got := ask(c.key, c.at, routedLog); !slices.EqualFunc(strings.Split(got, "\n"), c.want, strings.HasPrefix) {
			t.Errorf("%s at %s:\n%s", c.key, c.at, got)
		}
	}
}

// The files are a guest's log in format 2, and must never be changed. The holders are those that its routes had.
func TestFormat2IsReadWhole(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ key, at, want string }{
		{"198.51.100.3", "48:20", "acct-1001"}, {"198.51.100.3", "48:40", "acct-1002"}, {"198.51.100.3", "48:55", "nobody"},
		{"198.51.100.3", "48:59.5", "unknown"}, {"198.51.100.3", "49:01", "acct-2004"},
		{"2001:db8:ff00:7::1", "48:40", "acct-1001"}, {"2001:db8:ff00:7::1", "48:50", "unknown"}, {"2001:db8:ff00:7::1", "49:01", "acct-2001"},
		{"100.64.1.13", "48:19", "acct-1004"}, {"100.64.1.13", "48:50", "acct-2004"},
		{"203.0.113.65", "48:40", "acct-1031"}, {"198.18.0.25", "48:50", "u3 0a:ba:4b:59:43:b9"},
	} {
		q, err := history.Prepare(history.Request{Key: c.key, At: "2027-01-01T08:" + c.at + "Z"})
		for _, name := range []string{"isp1.log", "isp1.log.0"} {
			log, readErr := os.ReadFile(filepath.Join(recorded.Root(), "testdata", "logs-format2", name))
			if err != nil || readErr != nil {
				t.Fatal(err, readErr)
			}
			err = q.AddLog(name, strings.NewReader(string(log)))
		}
		stays, outcome := q.Answer()
		said := strings.Join(outcome.Warnings, "\n")
		isNamed := len(stays) == 1 && string(stays[0].Description) == c.want && said == ""
		if err != nil || !isNamed && (len(stays) > 0 || !strings.HasPrefix(said, c.want)) {
			t.Errorf("%+v: %v %s %v", c, stays, said, err)
		}
	}
}

func TestNoSpellingOrDamageIsSkipped(t *testing.T) {
	const at, acct11, acct12 = "2026-05-12T09:00:30Z", "acct-11", "acct-12"
	late := history.Request{At: "2026-05-12T09:02:00Z"}
	for _, c := range []struct {
		file, old, new string
		request        history.Request
		want           string
	}{
		{"key-order", "", "", late, acct12},
		{"bad-byte", "", "", late, "damaged"},
		{"pool", `"gone","ip":"203`, `"gone", "ip": "\u003203`, late, acct12},
		{"pool", `"gone","ip":"203`, `"gone","ip":"::ffff:203`, late, acct12},
		{"pool", `"gone","ip":"203`, `"gone","ip":"204`, late, acct11 + " too" + acct12 + " too"},
		{"pool", `"gone"`, `"gonf"`, late, "damaged"},
		{"pool", `"gone","ip"`, `"gone","iq"`, late, "damaged"},
		{"pool", `09:01:04.000Z","event":"gone","ip":"203`, `09:61:04.000Z","event":"gone","ip":"204`, late, "damaged"},
		{"pool", "", "", history.Request{At: "2026-05-12 09:01 UTC"}, acct11 + acct12},
		{"pool", "", "", history.Request{At: "Tue, 12 May 2026 11:00:30 +0200 (CEST)"}, acct11},
		{"pool", "", "", history.Request{At: "Tue, 12 May 2026 09:00:30 UT"}, acct11},
		{"pool", "", "", history.Request{At: "[12/May/2026:11:00:30 +0200]"}, acct11},
		{"pool", "", "", history.Request{At: "1778576430"}, acct11},
		{"pool", "", "", history.Request{At: "Tue May 12 09:00:30 UTC 2026"}, acct11},
		{"pool", "", "", history.Request{At: "Tue May 12 2026 11:00:30 GMT+0200 (Central European Summer Time)"}, acct11},
		{"pool", "", "", history.Request{At: "2026-05-12 11:00:30 +0200 CEST"}, acct11},
		{"pool", "", "", history.Request{At: "2026/05/12 11:00:30 UTC+02:00"}, acct11},
		{"pool", "", "", history.Request{At: "12-May-2026 09:00:30.250 GMT"}, acct11},
		{"pool", "", "", history.Request{Until: at}, acct11},
		{"pool", "", "", history.Request{Since: late.At}, acct12},
	} {
		log, err := os.ReadFile("testdata/" + c.file + ".log")
		c.request.Key = "203.0.113[.]40"
		q, requestErr := history.Prepare(c.request)
		if err != nil || requestErr != nil {
			t.Fatal(err, requestErr)
		}
		err = q.AddLog(c.file, strings.NewReader(strings.Replace(string(log), c.old, c.new, 1)))
		stays, outcome := q.Answer()
		got := ""
		for _, s := range stays {
			got += string(s.Description)
			if strings.Contains(s.Note(), "had the address too") {
				got += " too"
			}
		}
		if strings.Contains(strings.Join(outcome.Warnings, ""), "line 5: the line is damaged") {
			got += "damaged"
		}
		if err != nil || got != c.want {
			t.Errorf("%+v: %s %v %v", c, got, outcome.Warnings, err)
		}
	}
	for _, text := range []string{"2026-05-12 11:00:30 CEST", "Tue May 12 11:00:30 CEST 2026"} {
		if _, err := history.ParseTime(text); err == nil || !strings.Contains(err.Error(), "abbreviation CEST") {
			t.Error(err)
		}
	}
}

func TestAHostRouteIsUnknownOnlyWhileNoRouteIsFollowed(t *testing.T) {
	log := strings.Replace(routedLog, "10.0.0.0/24", "10.0.0.9/32", 1)
	const gap = `"prefix":"10.0.0.0/28","ifindex":9,`
	if got := ask("10.0.0.9", "00:45", strings.ReplaceAll(log, gap, `"prefix":"0.0.0.0/0",`)); !strings.HasPrefix(got, "00:00.000Z to 01:00.000Z") {
		t.Error(got)
	}
	if got := ask("10.0.0.9", "00:45", strings.ReplaceAll(log, gap, "")); !strings.Contains(got, "unknown: ") {
		t.Error(got)
	}
}

func TestCarriageReturnsAreNamedAsTheCause(t *testing.T) {
	const note = "Mar 10 14:00:00 r newsyslog[1]: logfile turned over\n"
	for _, log := range []string{routedLog, note + routedLog, strings.Repeat(routedLog, 200)} {
		if got := ask("10.0.0.3", "00:05", strings.ReplaceAll(log, "\n", "\r")); !strings.Contains(got, "line 1: the lines end in a carriage return") {
			t.Error(got)
		}
	}
}

func TestAPrefixInACaptureIsAnsweredByTheLongestRouteOfEachFIB(t *testing.T) {
	r := synth.QinQ(3, 1)
	r.Route(r.Named("ngeth1"), "203.0.113.0/26", netip.MustParseAddr("10.0.1.2"))
	r.RoutesInFIB1, r.Routes = slices.Clone(r.Routes[len(r.Routes)-1:]), r.Routes[:len(r.Routes)-1]
	r.Route(r.Named("ngeth0"), "203.0.113.0/24", netip.MustParseAddr("10.0.0.2"))
	r.Route(r.Named("ngeth2"), "203.0.113.64/30", netip.MustParseAddr("10.0.2.2"))
	r.Route(r.Named("lo0"), "203.0.113.128/25", netip.Addr{})
	r.Routes[len(r.Routes)-1].Flags |= parse.RouteBlackhole
	for key, want := range map[string]string{"203.0.113.0/29": "[ngeth0/0 ngeth1/1]", "203.0.113.64/29": "[ngeth0/0 ngeth2/0]", "203.0.113.128/29": "[]"} {
		q, err := history.Prepare(history.Request{Key: key})
		if err == nil {
			err = q.AddSnapshot(snapshot.Of(t, "r", r, q.Need()))
		}
		stays, _ := q.Answer()
		var got []string
		for _, s := range stays {
			got = append(got, fmt.Sprintf("%s/%d", s.Interface, s.FIB.Number))
		}
		if slices.Sort(got); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s: %v, %v; want %s", key, got, err, want)
		}
	}
}
