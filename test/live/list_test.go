//go:build freebsd

package livetest

import (
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/lab"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

func entriesOf(rows []row) (entries []string) {
	for _, r := range rows {
		if r.State != "peer" {
			entries = append(entries, r.IP+" "+r.MAC+" "+r.Interface)
		}
	}
	slices.Sort(entries)
	return entries
}

// checkCapture checks that a capture gives what the live command does.
func checkCapture(t *testing.T, commands ...string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "capture.tgz")
	ok(t, ngarp, "capture", "--routes", file)
	for _, command := range commands {
		args := append(strings.Fields(command), "--sort", "description")
		text := func(rows []row) []string { return strings.Split(fmt.Sprint(rows), "} {") }
		recorded.Same(t, text(rowsOf(t, append(args, "--from", file)...)), text(rowsOf(t, args...)))
	}
}

func TestListAgreesWithTheStockTools(t *testing.T) {
	l := newLab(t)
	subscribers := l.AddSubscribers(5, true)
	renamed := subscribers[1]
	ok(t, "ifconfig", renamed.Name, "name", `=a,"b"`, "description", "flat 1")
	l.NameNode(subscribers[2].Node, "elsewhere")
	session := l.AddSession(0)
	ok(t, "ifconfig", session, "inet", "198.19.0.1/32", "198.19.0.2")
	ok(t, "route", "add", "198.19.1.0/24", renamed.Host.String())
	ok(t, "route", "add", "198.19.2.0/24", "-interface", session)
	ok(t, "route", "add", "-6", "2001:db8:5::/48", "fe80::2%"+subscribers[3].Name)
	ok(t, "ifconfig", l.Clone(subscribers[4].Name+".7"), "inet", "198.19.3.1/24")

	recorded.Same(t, entriesOf(rowsOf(t, "list")), recorded.Entries([]byte(ok(t, "arp", "-an")+ok(t, "ndp", "-an"))))
	lookups := map[string]string{
		"list " + renamed.Host.String():                  `198.18.0.6 =a,"b" flat 1 ` + circuitOf(l, renamed.Port),
		"list -4 -i " + subscribers[2].Name:              fmt.Sprintf("198.18.0.9 %s  %s", subscribers[2].Name, circuitOf(l, subscribers[2].Port)),
		"list 198.19.3.1":                                fmt.Sprintf("198.19.3.1 %s.7  %s.7", subscribers[4].Name, circuitOf(l, subscribers[4].Port)),
		"list --route 198.19.1.77":                       `198.18.0.6 =a,"b" flat 1 ` + circuitOf(l, renamed.Port),
		"list --route 198.19.2.77":                       fmt.Sprintf("198.19.0.2 %s  %s:400", session, l.Trunk),
		"list --route 2001:db8:5::1":                     fmt.Sprintf("fe80::2 %s  %s", subscribers[3].Name, circuitOf(l, subscribers[3].Port)),
		"list --route " + subscribers[0].Router.String(): fmt.Sprintf("198.18.0.1 %s  %s", subscribers[0].Name, circuitOf(l, subscribers[0].Port)),
	}
	commands := []string{"list -4", "nodes"}
	for command, want := range lookups {
		commands = append(commands, command)
		if rows := rowsOf(t, strings.Fields(command)...); len(rows) == 0 || strings.Join([]string{rows[0].IP, rows[0].Interface, rows[0].Description, rows[0].circuit()}, " ") != want {
			t.Errorf("%s: got %+v, want %s", command, rows, want)
		}
	}
	checkCapture(t, commands...)
}

func TestSessionsBehindFilters(t *testing.T) {
	checkSessions(t, 40, (*lab.Lab).AddFilteredSession) // With this many sessions, the netflow node that they share counts as large.
}

func TestArpAndNdpEqualStock(t *testing.T) {
	l := newLab(t)
	one := l.AddSubscribers(3, true)[1]
	for _, command := range []string{
		"arp -an", "arp -na --libxo json", "arp --libxo json,pretty -n -a", "arp -an -i " + one.Name, "arp -n 198.18.0.6", "arp -n 198.18.9.9",
		"arp -n -i lo0 198.18.0.6", "arp --libxo json -n 198.18.9.9", "arp -an -i nosuch", "arp -z", "arp",
		"ndp -an", "ndp --libxo json -na", "ndp -an --libxo=json,pretty", "ndp -n fe80::2%" + one.Name, "ndp -n fe80::2", "ndp -n 198.18.0.6", "ndp -p", "ndp -r",
	} {
		args := strings.Fields(command)
		link := filepath.Join(t.TempDir(), args[0])
		must(t, os.Symlink(ngarp, link))
		got, want := run(t, append([]string{link}, args[1:]...)...), run(t, args...)
		if timeless(got.stdout) != timeless(want.stdout) || got.stderr != want.stderr || got.status != want.status {
			t.Errorf("%s:\n got %+v\nwant %+v", command, got, want)
		}
	}

	link := filepath.Join(t.TempDir(), "arp")
	must(t, os.Symlink(ngarp, link))
	l.AddAddress(one.Name, netip.MustParsePrefix("198.19.0.1/24"))
	ok(t, link, "-s", "198.19.0.9", "02:00:00:00:00:09")
	if stock, ours := ok(t, "arp", "-n", "198.19.0.9"), ok(t, link, "-an", "-i", one.Name); !strings.Contains(stock, "02:00:00:00:00:09") || !strings.Contains(ours, ":09 on "+one.Name+" permanent") {
		t.Errorf("after arp -s through the link, stock has %q and ngarp has %q", stock, ours)
	}
}

func TestWithoutRoot(t *testing.T) {
	l := newLab(t)
	one := l.AddSubscribers(1, false)[0]
	asNobody := func(args ...string) result {
		cmd := exec.Command(ngarp, args...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
		return runCommand(t, cmd)
	}
	for _, args := range [][]string{{"list"}, {"list", "-i", one.Name}, {"list", "--route", one.Host.String()}} {
		if r := asNobody(args...); r.status != 0 || !strings.Contains(r.stdout, one.HostMAC.String()) || r.stderr != "ngarp: nodes and circuits are missing: reading netgraph needs root\n" {
			t.Errorf("%v: %+v", args, r)
		}
	}
	if r := asNobody("capture", "-"); r.status != 0 || !strings.Contains(r.stderr, "netgraph.bin is missing") {
		t.Errorf("capture: status %d, %s", r.status, r.stderr)
	}
	for _, command := range []string{"set " + one.Name + " down", "set " + one.Name + " inet 198.19.0.1/24", "create vlan4000", "destroy " + l.Trunk} {
		if r := asNobody(append([]string{"iface"}, strings.Fields(command)...)...); r.status != 2 || !strings.Contains(r.stderr, "root is needed") {
			t.Errorf("%s: %+v", command, r)
		}
	}
}
