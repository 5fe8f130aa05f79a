//go:build freebsd

package livetest

import (
	"embed"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/probe"
	"github.com/ngarp/ngarp/internal/testkit/lab"
)

var (
	build = flag.String("build", "", "the router to build and leave standing, on a machine that has just booted: isp or carp")
	shift = flag.Int("shift", 0, "how far that router's tags, addresses and accounts are shifted, from 0 to 9")
)

//go:embed testdata/*.sh
var scripts embed.FS

// script runs one of the scripts in testdata, and returns what it printed.
func script(t *testing.T, name string, args ...string) string {
	t.Helper()
	text, err := scripts.ReadFile("testdata/" + name + ".sh")
	must(t, err)
	file := filepath.Join(t.TempDir(), name+".sh")
	must(t, os.WriteFile(file, text, 0o600))
	return ok(t, slices.Concat([]string{"sh", file, fmt.Sprint(*shift)}, args)...)
}

func buildRouter(t *testing.T, name string) {
	if ngarp == "" || *build != name {
		t.Skipf("set NGARP_LIVE, and run as root with -build %s on a machine that has just booted", name)
	}
	if output := script(t, name); output != "" {
		t.Log(output)
	}
}

// decoded runs a command that prints a JSON array. Its exit status may be that of a critical check.
func decoded[T any](t *testing.T, argv ...string) (rows []T) {
	t.Helper()
	r := run(t, append(slices.Clone(argv), "-o", "json")...)
	if err := json.Unmarshal([]byte(r.stdout), &rows); err != nil || r.status > 2 {
		t.Fatalf("%v: status %d, %s: %v", argv, r.status, r.stderr, err)
	}
	return rows
}

// subscriber is a row of show.
type subscriber struct{ Description, Interface, Status, Cause string }

// finding is a row of check.
type finding struct {
	Check, Severity, Message string
	Interfaces               []string
}

// show returns some subscribers by their accounts, and fails unless each account finds one.
func show(t *testing.T, accounts []string, behind ...string) map[string]subscriber {
	t.Helper()
	rows, found := decoded[subscriber](t, slices.Concat(behind, []string{ngarp, "show"}, accounts)...), map[string]subscriber{}
	for _, s := range rows {
		found[s.Description] = s
	}
	if len(rows) != len(accounts) || !slices.Equal(slices.Sorted(maps.Keys(found)), accounts) {
		t.Fatalf("show %v gives %+v", accounts, rows)
	}
	return found
}

func wantStatus(t *testing.T, subscribers map[string]subscriber, status string) {
	t.Helper()
	for _, s := range subscribers {
		if s.Status != status {
			t.Errorf("%+v should be %s", s, status)
		}
	}
}

// alarms returns the findings of check that are more than information.
func alarms(t *testing.T) []finding {
	t.Helper()
	return slices.DeleteFunc(decoded[finding](t, ngarp, "check"), func(f finding) bool { return f.Severity == "info" })
}

func capture(t *testing.T) (file string) {
	t.Helper()
	file = filepath.Join(t.TempDir(), "capture.tgz")
	ok(t, ngarp, "capture", file)
	return file
}

// drill is the router of isp.sh while it is healthy.
type drill struct {
	// hostsOn has the accounts whose host is switched on.
	hostsOn []string
	// standing has the alarms about the switch that is dead from the start.
	standing []finding
}

func TestDrill(t *testing.T) {
	buildRouter(t, "isp")
	pinEntry(t, netip.AddrFrom4([4]byte{100, byte(64 + *shift), 12, 19}))
	d := drill{hostsOn: strings.Fields(script(t, "drill", "on")), standing: alarms(t)}
	if len(d.standing) != 1 || d.standing[0].Check != "silent-tag" {
		t.Errorf("one switch is dead, and check says %+v", d.standing)
	}
	for line := range strings.Lines(script(t, "drill", "list")) {
		words := strings.Fields(line)
		t.Run(words[0], func(t *testing.T) { d.try(t, words[0], words[1], words[2:]) })
	}
	wantStatus(t, show(t, d.hostsOn), "active")
}

// pinEntry makes an ARP entry static. The script has tried with "arp -s", whose entry FreeBSD 14.0 learns over.
func pinEntry(t *testing.T, ip netip.Addr) {
	const macAt, nameAt = 3, 5
	words := strings.Fields(ok(t, "arp", "-n", ip.String()))
	mac, err := net.ParseMAC(words[macAt])
	must(t, err)
	link, err := net.InterfaceByName(words[nameAt])
	must(t, err)
	must(t, lab.SetStaticARP(uint16(link.Index), ip, mac))
}

// try causes a fault, holds each command to ping's verdict, and mends the fault.
func (d drill) try(t *testing.T, fault, status string, listed []string) {
	if silent := ok(t, "sh", "/tmp/speak.sh"); silent != "" {
		t.Fatalf("before the fault: %s", silent)
	}
	healthy := capture(t)
	defer script(t, "drill", "mend", fault)
	script(t, "drill", "break", fault)
	cutOff := strings.Fields(script(t, "drill", "cut-off"))
	if !slices.Equal(cutOff, listed) {
		t.Fatalf("the fault should cut off %v, and ping says %v", listed, cutOff)
	}

	start := time.Now()
	victims := show(t, cutOff)
	t.Logf("show took %v: %+v", time.Since(start).Round(time.Millisecond), victims[cutOff[0]])
	wantStatus(t, victims, status)
	others := slices.DeleteFunc(slices.Clone(d.hostsOn), func(account string) bool { return slices.Contains(cutOff, account) })
	working := show(t, others)
	wantStatus(t, working, "active")
	wantWorseOff(t, cutOff, healthy)
	wantWorseOff(t, cutOff, healthy, capture(t))
	d.wantAlarms(t, fault, status, victims, working)
}

// wantWorseOff checks that diff names exactly some accounts.
func wantWorseOff(t *testing.T, accounts []string, captures ...string) {
	t.Helper()
	type change struct {
		Change        string
		Before, After subscriber
	}
	changes := decoded[change](t, append([]string{ngarp, "diff", "--by", "subscriber"}, captures...)...)
	var named []string
	for _, c := range changes {
		named = append(named, c.Before.Description)
	}
	slices.Sort(named)
	if !slices.Equal(slices.Compact(named), accounts) {
		t.Errorf("diff of %d captures should name %v, and gives %+v", len(captures), accounts, changes)
	}
}

// wantAlarms checks that check reports a fault on the router or a cut switch, and has no new alarm about anybody else.
func (d drill) wantAlarms(t *testing.T, fault, status string, victims, working map[string]subscriber) {
	t.Helper()
	found := slices.DeleteFunc(alarms(t), func(f finding) bool {
		return slices.ContainsFunc(d.standing, func(old finding) bool { return old.Message == f.Message })
	})
	t.Logf("check: %+v", found)
	want := map[string]string{"unplugged": status, "no-route": status, "blocked": status, "down": status}[status]
	if fault == "switch-cut" {
		want = "silent-tag"
	}
	for _, s := range victims {
		isReported := func(f finding) bool { return f.Check == want && slices.Contains(f.Interfaces, s.Interface) }
		if want != "" && !slices.ContainsFunc(found, isReported) {
			t.Errorf("check has no %s for %s", want, s.Interface)
		}
	}
	for _, s := range working {
		if slices.ContainsFunc(found, func(f finding) bool { return slices.Contains(f.Interfaces, s.Interface) }) {
			t.Errorf("check has an alarm about %s, which works", s.Interface)
		}
	}
}

// framesSent returns netstat's count of the frames that have left an interface.
func framesSent(t *testing.T, name string) int {
	t.Helper()
	var view struct {
		Statistics struct {
			Interface []struct {
				Sent int `json:"sent-packets"`
			}
		}
	}
	must(t, json.Unmarshal([]byte(ok(t, "netstat", "--libxo", "json", "-n", "-I", name)), &view))
	return view.Statistics.Interface[0].Sent
}

func TestCARPPair(t *testing.T) {
	buildRouter(t, "carp")
	const trunk, firstAccount, hosts = "epair0a", 10, 10
	var accounts []string
	for n := range hosts {
		accounts = append(accounts, fmt.Sprint("acct-", firstAccount+n))
	}

	before := framesSent(t, trunk)
	wantStatus(t, show(t, accounts), "standby")
	file := capture(t)
	for _, command := range []string{"check", "check --probe", "check --from " + file, "metrics", "metrics --probe", "diff --by subscriber " + file} {
		if r := run(t, append([]string{ngarp}, strings.Fields(command)...)...); r.status != 0 {
			t.Errorf("%s on the backup: %+v", command, r)
		}
	}
	if sent := framesSent(t, trunk) - before; sent != 0 {
		t.Errorf("%d frames left the backup", sent)
	}

	// A probe on a tag that nobody has shows that the counter would have told.
	k, err := kernel.Open()
	must(t, err)
	defer k.Close()
	_, err = probe.Run(t.Context(), k, []probe.Target{lab.Target(trunk, 0, lab.HostMAC(1))})
	must(t, err)
	if framesSent(t, trunk) == before {
		t.Error("the counter does not count probes")
	}

	wantStatus(t, show(t, accounts, "jexec", "master"), "active")
	if r := run(t, "jexec", "master", ngarp, "check"); r.status != 0 {
		t.Errorf("check on the master: %+v", r)
	}
}
