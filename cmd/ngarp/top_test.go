package main

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

// busyKernel has subscribers of whom ngethN sends N kbit/s, and gets 1 Mbit/s more than that if it is ngeth1.
func busyKernel(tb testing.TB, subscribers int) (*scripted.Kernel, *synth.Router) {
	r := synth.ISP(subscribers, 0)
	fake := scripted.FromRouter(tb, r)
	fake.Meanwhile = func(slept time.Duration) {
		const bytesInAKilobit = 125
		perKilobit := uint64(bytesInAKilobit * slept.Seconds())
		for n, ifc := range r.Interfaces[2:] {
			ifc.Counters.InBytes += uint64(n) * perKilobit
		}
		r.Named("ngeth1").Counters.OutBytes += 1000 * perKilobit
		fake.InterfaceList = r.InterfaceDump()
	}
	return fake, r
}

func TestTopPrintsSamples(t *testing.T) {
	for command, want := range map[string]string{
		"top -o csv --columns interface,rate_in,rate_out":            "interface,rate_in,rate_out\nngeth1,1000,1000000\nngeth2,2000,0\nngeth0,0,0\n",
		"top -o csv --columns interface --sort -rate_in --count 2":   "interface\nngeth2\nngeth1\nngeth0\nngeth2\nngeth1\nngeth0\n",
		"top -o json --columns rate_in --count 2 acct-2":             "[\n{\"rate_in\":2000},\n{\"rate_in\":2000}\n]\n",
		"top -o csv --by tag --columns trunk,tag,subscribers,rate":   "trunk,tag,subscribers,rate\nix0,101,3,1003000\n",
		"top -o csv --by trunk --columns tag,rate_in --interval 10s": "tag,rate_in\n,3000\n",
		"top --count 2 101.3": "INTERFACE  CIRCUIT    RATE_IN  RATE_OUT  DESCRIPTION\nngeth1     ix0:101.3  1k       1M        acct-1\n\n" +
			"INTERFACE  CIRCUIT    RATE_IN  RATE_OUT  DESCRIPTION\nngeth1     ix0:101.3  1k       1M        acct-1\n",
	} {
		fake, _ := busyKernel(t, 3)
		fake.Wire = func(string, []byte) [][]byte {
			t.Errorf("%s sent a probe", command)
			return nil
		}
		if got := runOn(fake, nil, strings.Fields(command)...); got != (result{stdout: want}) {
			t.Errorf("%s: %+v", command, got)
		}
	}
}

func TestTopFindsWhomShowFinds(t *testing.T) {
	// The address of acct-0 is also routed to acct-2, which its entry outweighs.
	misrouted := synth.ISP(3, 1)
	misrouted.Route(misrouted.Named("ngeth2"), "10.0.0.2/32", netip.Addr{})
	for i, keys := range []string{
		"10.0.0.2", "acct-1002", "100.11", "lagg0:101", "100.64.1.11", "198.18.0.73", "198.18.0.0/16", "00:0b", "ngeth3 nobody", "lagg0:999", "100.64.1",
	} {
		answer := func(command ...string) result {
			fake := scripted.FromFolder(t, recorded.Path("isp"))
			if i == 0 {
				fake = scripted.FromRouter(t, misrouted)
			}
			return runOn(fake, nil, append(command, strings.Fields(keys+" -o json --columns interface,description,circuit --sort interface")...)...)
		}
		if got, want := answer("top"), answer("show", "--no-probe"); got != want {
			t.Errorf("%s: top gives %+v, and show %+v", keys, got, want)
		}
	}
}

func TestTopOfATrunksOwnInterface(t *testing.T) {
	fake, _ := busyKernel(t, 3)
	if got := runOn(fake, nil, "top", "ix0"); got.status != 1 || got.stdout != "" || !strings.Contains(got.stderr, "put a colon after its name") {
		t.Errorf("%+v", got)
	}
}

func TestTopRefuses(t *testing.T) {
	isp, after := recorded.Path("isp"), recorded.Path("isp-after")
	for _, c := range []struct {
		says string
		args []string
	}{
		{"name an earlier capture with --since", []string{"--from", isp}},
		{"is older than", []string{"--since", after, "--from", isp}},
		{"was not read after", []string{"--since", isp, "--from", isp}},
		{"no rates: ", []string{"--since", recorded.Path("isp", "ifconfig-a.txt"), "--from", after}},
		{"neither --count nor --interval", []string{"--since", isp, "--count", "2"}},
		{"--count takes 1 or more", []string{"--count", "0"}},
		{"--interval takes 100ms or more", []string{"--interval", "0s"}},
		{"--by takes subscriber, tag or trunk", []string{"--by", "switch"}},
		{`"description" is no column`, []string{"--by", "tag", "--sort", "description"}},
	} {
		if got := run(append([]string{"top"}, c.args...)...); got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, c.says) {
			t.Errorf("%v: %+v", c.args, got)
		}
	}
}

func TestTopSinceACaptureOfTheLiveRouter(t *testing.T) {
	fake, _ := busyKernel(t, 3)
	saved := runOn(fake, nil, "capture", "--no-probe", "-")
	fake.Sleep(t.Context(), 4*time.Second)
	got := runOn(fake, []byte(saved.stdout), "top", "--since", "-", "-o", "csv", "--columns", "rate_in,rate_out", "--no-header")
	if want := fmt.Sprintln("1000,1000000\n2000,0\n0,0"); got != (result{stdout: want}) {
		t.Errorf("%+v", got)
	}
}

func TestTopCountsWhomShowCounts(t *testing.T) {
	columns := strings.Fields("-o csv --no-header --columns interface --sort interface")
	got := runOn(scripted.FromFolder(t, recorded.Path("edge-after")), nil, append([]string{"top"}, columns...)...)
	want := run(append([]string{"show", "--from", recorded.Path("edge-after")}, columns...)...)
	if got.stdout != want.stdout || strings.Count(got.stdout, "\n") != 14 {
		t.Errorf("top gives %+v, and show %+v", got, want)
	}
}

func TestTopKeepsAnUnpluggedTag(t *testing.T) {
	const drill = "../../testdata/drill/"
	columns := strings.Fields("--by tag -o csv --columns trunk,tag,subscribers --sort trunk,tag")
	got := run(append([]string{"top", "--since", drill + "healthy.tgz", "--from", drill + "outer-filter-removed.tgz"}, columns...)...)
	if want := "trunk,tag,subscribers\nlagg0,100,5\nlagg0,101,10\n"; !strings.HasPrefix(got.stdout, want) {
		t.Errorf("%+v, want it to begin with %q", got, want)
	}
}
