package main

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

func edgeKernel(t *testing.T) *scripted.Kernel { return scripted.FromFolder(t, recorded.Path("edge")) }

// Whatever call fails, the result is the right one, or stderr says that it is not whole.
func TestEveryErrorAtEveryCall(t *testing.T) {
	for _, command := range []string{
		"list -o jsonl", "list -o jsonl -i vlan7", "list -o jsonl --route 100.64.201.10", "nodes -o jsonl", "arp -an",
		"show -o jsonl --columns interface,description,trunk,tags,fib,routes 100.64.201.10",
	} {
		args, clean := strings.Fields(command), edgeKernel(t)
		want := runOn(clean, nil, args...)
		for at, call := range clean.Calls {
			for _, errno := range []kernel.Errno{kernel.EINTR, kernel.ENOMEM, kernel.ENOBUFS, kernel.EPERM} {
				for _, lasting := range []bool{false, true} {
					fake := edgeKernel(t)
					fake.Before = func(name string) error {
						if now := len(fake.Calls) - 1; now == at || lasting && now > at && name == call {
							return errno
						}
						return nil
					}
					got := runOn(fake, nil, args...)
					if got.anyRouter() != want.anyRouter() && (got.stderr == "" || errno == kernel.EINTR && !lasting) {
						t.Fatalf("%s, with %q at call %d (%s), lasting %v: %+.500v", command, errno, at, call, lasting, got)
					}
					checkNothingIsWrong(t, got.stdout, want.stdout)
				}
			}
		}
	}
}

// checkNothingIsWrong allows values to be missing, but none to differ.
func checkNothingIsWrong(t *testing.T, got, want string) {
	t.Helper()
	if got == want || !strings.HasPrefix(got, "{") {
		return
	}
	rowsOf := func(lines string) []row {
		return result{stdout: "[" + strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",") + "]"}.rows(t)
	}
	right := rowsOf(want)
	for _, r := range rowsOf(got) {
		if !slices.ContainsFunc(right, func(w row) bool {
			for key, value := range r {
				if value != nil && key != "note" && fmt.Sprint(value) != fmt.Sprint(w[key]) {
					return false
				}
			}
			return true
		}) {
			t.Fatalf("this row is wrong: %v", r)
		}
	}
}

func TestNetgraphRepliesGoneAstray(t *testing.T) {
	want := runOn(edgeKernel(t), nil, "list", "-o", "jsonl")
	for name, c := range map[string]struct {
		deliver func(reply, previous []byte) [][]byte
		says    string
	}{
		"late": {func(reply, previous []byte) [][]byte { return [][]byte{previous, reply} }, ""},
		"foreign": {func(reply, _ []byte) [][]byte {
			return [][]byte{synth.Reply(ngmsg.Question{Command: 9}, nil), reply}
		}, ""},
		"short":   {func(reply, _ []byte) [][]byte { return [][]byte{reply[:len(reply)-1]} }, "promises"},
		"missing": {func(_, _ []byte) [][]byte { return nil }, "no reply in time"},
		"swapped": {func(_, previous []byte) [][]byte { return [][]byte{previous} }, "no reply in time"},
		"endless": {func(_, previous []byte) [][]byte { return slices.Repeat([][]byte{previous}, 5000) }, "none was the reply"},
	} {
		for at := 1; at < 30; at++ {
			fake := edgeKernel(t)
			var replies [][]byte
			fake.Deliver = func(reply []byte) [][]byte {
				replies = append(replies, reply)
				if len(replies) == at+1 {
					return c.deliver(reply, replies[at-1])
				}
				return [][]byte{reply}
			}
			got := runOn(fake, nil, "list", "-o", "jsonl")
			checkNothingIsWrong(t, got.stdout, want.stdout)
			if c.says == "" && got != want || c.says != "" && (got.status != 2 || !strings.Contains(got.stderr, c.says) || strings.Count(got.stdout, "\n") != 58) {
				t.Fatalf("reply %d is %s: status %d, %s", at, name, got.status, got.stderr)
			}
		}
	}
}

func TestAKernelThatLacksSomething(t *testing.T) {
	plain := synth.NewRouter(synth.AMD64)
	vlan := plain.AddInterface("vlan5", parse.IfVLAN)
	vlan.Parent, vlan.Tag = string(plain.AddTrunk("ix0").Name), 5
	plain.AddAddress(vlan, netip.MustParsePrefix("192.0.2.1/24"))
	for _, c := range []struct {
		fake        *scripted.Kernel
		call        string
		errno       kernel.Errno
		has, stderr string
	}{
		{edgeKernel(t), "ndp", kernel.EAFNOSUPPORT, "epair0a:100.10", ""},
		{edgeKernel(t), "open netgraph", kernel.EPERM, "epair1a:410.20", "ngarp: nodes and circuits are missing: reading netgraph needs root\n"},
		{edgeKernel(t), "open netgraph", kernel.EAFNOSUPPORT, "100.64.0.2", "ngarp: nodes and circuits are missing: the kernel module ng_socket is not loaded\n"},
		{scripted.FromRouter(t, plain), "open netgraph", kernel.EAFNOSUPPORT, "ix0:5", ""},
	} {
		c.fake.Before = func(call string) error { return map[string]error{c.call: c.errno}[call] }
		got := runOn(c.fake, nil, "list")
		if got.status != 0 || !strings.Contains(got.stdout, c.has) || got.stderr != c.stderr {
			t.Errorf("%q from %s: %+v", c.errno, c.call, got)
		}
		saved := runOn(nil, []byte(runOn(c.fake, nil, "capture", "-").stdout), "list", "--from", "-")
		if _, reason, _ := strings.Cut(c.stderr, "missing: "); saved.stdout != got.stdout || !strings.HasSuffix(saved.stderr, reason) {
			t.Errorf("%q from %s, captured: %+v", c.errno, c.call, saved)
		}
	}
}

func TestAnIndexIsReusedBetweenTheDumps(t *testing.T) {
	for _, command := range []string{"list -o jsonl --columns ip,interface,circuit", "capture -"} {
		before, after := synth.QinQ(3, 0), synth.QinQ(3, 0)
		// ngeth1 goes and leaves its index to another. ngeth2 is new too, but stays.
		usurper := after.Interfaces[3]
		usurper.Name, usurper.Epoch, after.Interfaces[4].Epoch = []byte("usurper"), uint32(after.Uptime), uint32(after.Uptime)
		after.Neighbors[1].IP = netip.MustParseAddr("192.0.2.1")
		fake := scripted.FromRouter(t, before)
		fake.Before = func(call string) error {
			if call == "interfaces" {
				fake.Become(after)
			}
			return nil
		}
		got := runOn(fake, nil, strings.Fields(command)...)
		if command == "capture -" {
			got = runOn(nil, []byte(got.stdout), "list", "-o", "jsonl", "--columns", "ip,interface,circuit", "--from", "-")
		}
		const want = `{"ip":"10.0.0.1","interface":"ngeth0","circuit":"ix0:101.2"}
{"ip":"10.0.2.1","interface":"ngeth2","circuit":"ix0:101.4"}
{"ip":"10.0.1.1","interface":null,"circuit":null}
`
		if got.stdout != want || strings.Count(got.stderr, "\n") != 1 || got.status != 0 || fake.Count("arp") != 2 {
			t.Errorf("%s, in %d readings: %+v", command, fake.Count("arp"), got)
		}
	}
}

func TestArpNamesNoEntryAfterAnInterfaceThatTookItsIndex(t *testing.T) {
	const ngeth0, ngeth2 = "? (10.0.0.1) at %v on ngeth0 permanent [ethernet]\n", "? (10.0.2.1) at %v on ngeth2 permanent [ethernet]\n"
	for release, doubted := range map[int]string{1302001: "? (10.0.1.1) at %v on ? permanent [ethernet]\n", 1400097: ""} {
		before, after := synth.QinQ(3, 0), synth.QinQ(3, 0)
		usurper := after.Named("ngeth1")
		usurper.Name, usurper.Epoch = []byte("usurper"), uint32(after.Uptime)
		after.Neighbors[1].IP = netip.MustParseAddr("192.0.2.1")
		fake := scripted.FromRouter(t, before)
		fake.Time().OSRelDate = release
		fake.Before = func(call string) error {
			if call == "interfaces" {
				fake.Become(after)
			}
			return nil
		}
		want := ""
		for i, line := range []string{ngeth0, doubted, ngeth2} {
			want += strings.Replace(line, "%v", before.Neighbors[i].MAC.String(), 1)
		}
		if got := runOn(fake, nil, "arp", "-an"); got.stdout != want || (got.stderr == "") != (doubted != "") {
			t.Errorf("on %d it gives %+v, want %q", release, got, want)
		}
	}
}
