package main

import (
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

// hostsOf returns a host for each entry that a made-up router has learned.
func hostsOf(r *synth.Router) (hosts []scripted.Host) {
	for _, n := range r.Neighbors {
		if circuit := r.Interfaces[n.Index-1].Circuit; n.Flags&parse.RoutePinned == 0 {
			hosts = append(hosts, scripted.Host{Trunk: circuit.Trunk, Tags: circuit.Tags, IP: n.IP, MAC: n.MAC})
		}
	}
	return hosts
}

// answering returns the kernel of a made-up router on which every host is on.
func answering(t *testing.T, r *synth.Router) *scripted.Kernel {
	fake := scripted.FromRouter(t, r)
	fake.Wire = scripted.Hosts(hostsOf(r)...)
	return fake
}

// described returns a word for each row, from its description and another key.
func described(t *testing.T, got result, key string) (words []string) {
	t.Helper()
	for _, r := range got.rows(t) {
		subscriber := r
		if before, isChange := r["before"].(map[string]any); isChange {
			subscriber = before
		}
		words = append(words, subscriber.text("description")+" "+r.text(key))
	}
	return slices.Sorted(slices.Values(words))
}

func TestNoProbeWritesNoFrame(t *testing.T) {
	r, saved := synth.ISP(12, 0), filepath.Join(t.TempDir(), "before.tgz")
	runOn(answering(t, r), nil, "capture", saved)
	for _, command := range []string{"show acct-1", "capture -", "diff --by subscriber " + saved, "check", "metrics"} {
		probing, quiet := answering(t, r), answering(t, r)
		runOn(probing, nil, strings.Fields(command)...)
		got := runOn(quiet, nil, strings.Fields(command+" --no-probe")...)
		if probing.Count("write frame") == 0 || quiet.Count("open bpf") > 0 || got.status != 0 {
			t.Errorf("%s writes %d frames, and with --no-probe opens BPF %d times: %.200v", command, probing.Count("write frame"), quiet.Count("open bpf"), got)
		}
	}
	for _, command := range []string{"list", "nodes", "arp -an", "ndp -an", "diff " + saved, "iface show ngeth1"} {
		fake := answering(t, r)
		if got := runOn(fake, nil, strings.Fields(command)...); fake.Count("open bpf") > 0 || got.status != 0 {
			t.Errorf("%s opens BPF %d times: %.200v", command, fake.Count("open bpf"), got)
		}
	}
}

func TestAProbeOutweighsTheEntry(t *testing.T) {
	r, folder := synth.ISP(4, 0), t.TempDir()
	static := &r.Neighbors[slices.IndexFunc(r.Neighbors, func(n parse.Neighbor) bool { return n.IP == netip.MustParseAddr("10.0.2.2") })]
	static.Expire, static.Flags = 0, static.Flags|parse.RouteStatic
	before, after := filepath.Join(folder, "before.tgz"), filepath.Join(folder, "after.tgz")
	runOn(answering(t, r), nil, "capture", before)

	broken := func() *scripted.Kernel {
		fake, hosts := scripted.FromRouter(t, r), hostsOf(r)
		hosts[2].MAC = parse.MAC{2, 0, 0, 0, 0, 0x99}
		fake.Wire, fake.Unreached = scripted.Hosts(hosts[0], hosts[2], hosts[3]), []uint16{r.Named("ngeth3").Index}
		return fake
	}
	runOn(broken(), nil, "capture", after)
	statuses := []string{"acct-0 active", "acct-1 no-answer", "acct-2 wrong-mac", "acct-3 unplugged"}
	recorded.Same(t, described(t, runOn(broken(), nil, "show", "ix0:", "-o", "json"), "status"), statuses)
	recorded.Same(t, described(t, run("show", "ix0:", "-o", "json", "--from", after), "status"), statuses)
	faults := []string{"acct-1 fault", "acct-2 fault", "acct-3 fault"}
	recorded.Same(t, described(t, runOn(broken(), nil, "diff", "--by", "subscriber", before, "-o", "json"), "change"), faults)
	recorded.Same(t, described(t, run("diff", "--by", "subscriber", before, after, "-o", "json"), "change"), faults)
	if got := runOn(answering(t, r), nil, "diff", "--by", "subscriber", before); got != (result{stdout: "no changes\n"}) {
		t.Errorf("with everybody answering: %+v", got)
	}
}

func TestWithoutBPFTheAnswerSaysThatNobodyWasProbed(t *testing.T) {
	got := runOn(scripted.FromRouter(t, synth.ISP(1, 0)), nil, "show", "acct-0")
	if !strings.Contains(got.stderr, "nobody was probed") || !strings.Contains(got.stdout, "; not probed\n") {
		t.Errorf("%+v", got)
	}
}

func TestAnswersToACapturesProbesAreNotNews(t *testing.T) {
	r, before := synth.ISP(2, 0), filepath.Join(t.TempDir(), "before.tgz")
	runOn(answering(t, r), nil, "capture", before)
	for i := range r.Neighbors {
		if heard, isHost := map[string]int64{"10.0.0.2": 1, "10.0.1.2": 250}[r.Neighbors[i].IP.String()]; isHost {
			r.Neighbors[i].Expire = r.Uptime + heard + synth.ARPLifetime
		}
	}
	r.Uptime, r.Unix = r.Uptime+300, r.Unix+300
	got := runOn(nil, synth.Tar(r.Files()), "diff", "--unheard", before, "-")
	if !strings.Contains(got.stdout, "10.0.0.2") || strings.Contains(got.stdout, "10.0.1.2") {
		t.Errorf("%+v", got)
	}
}

// Ping decided who is listed in faults.txt.
func TestTheRecordedDrill(t *testing.T) {
	drill := filepath.Join("..", "..", "testdata", "drill")
	list, err := os.ReadFile(filepath.Join(drill, "faults.txt"))
	must(t, err)
	on, healthy := strings.Fields("acct-1001 acct-1002 acct-1004 acct-1005 acct-1006 acct-1007 acct-1027 acct-1028 acct-1029 acct-1030 acct-1031"), filepath.Join(drill, "healthy.tgz")
	tried := 0
	for line := range strings.Lines(string(list)) {
		words := strings.Fields(line)
		path, status, cutOff := filepath.Join(drill, words[0]+".tgz"), words[1], words[2:]
		if _, err := os.Stat(path); err != nil {
			continue // A capture without probes cannot show a fault beyond the router.
		}
		tried++
		var statuses, changes []string
		for _, account := range on {
			if slices.Contains(cutOff, account) {
				statuses, changes = append(statuses, account+" "+status), append(changes, account+" "+map[bool]string{true: "down", false: "fault"}[status == "down"])
			} else {
				statuses = append(statuses, account+" active")
			}
		}
		recorded.Same(t, described(t, run(slices.Concat([]string{"show", "-o", "json", "--from", path}, on)...), "status"), statuses)
		recorded.Same(t, described(t, run("diff", "--by", "subscriber", healthy, path, "-o", "json"), "change"), changes)
		if got := run("check", "--from", path); !strings.Contains(got.stdout, " "+status+": ") || strings.Contains(run("check", "--from", healthy).stdout, " "+status+": ") {
			t.Errorf("%s: check says %s", words[0], got.stdout)
		}
	}
	if tried != 8 {
		t.Errorf("%d faults have a capture", tried)
	}
}

// Version 3 is of a router with 500,000 routes. Those of version 4 are from before and after
// a switch was cut off, with two accounts that ping confirmed. None must ever be made again.
func TestFormatVersions3And4Open(t *testing.T) {
	for _, c := range []struct{ command, has string }{
		{"show acct-1001 --from testdata/capture-v3.tgz", "1 route is not listed"},
		{"show 203.0.113.1 --from testdata/capture-v3.tgz", "  circuit    lagg0:200.20\n"},
		{"show acct-1006 --from testdata/capture-v4.tgz", "acct-1006: active; it answered\n"},
		{"show acct-1006 --from testdata/capture-v4-switch-cut.tgz", "acct-1006: no-answer; 100.64.2.10 does not answer, and was heard "},
		{"check --from testdata/capture-v4-switch-cut.tgz", "critical silent-tag: nobody answers under lagg0:200"},
		{"diff --by subscriber testdata/capture-v4.tgz testdata/capture-v4-switch-cut.tgz", "WHO\nfault   lagg0:200  2      acct-1006 (no-answer), acct-1007 (no-answer)\n"},
	} {
		if got := run(strings.Fields(c.command)...); !strings.Contains(got.stdout, c.has) {
			t.Errorf("%s: %+v", c.command, got)
		}
	}
}
