//go:build freebsd

package livetest

// This file makes routers in vnet jails, and reads them with the stock tools alone.

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/lab"
)

// vnet is a jail with a network stack of its own, which starts as empty as a machine that has just booted.
type vnet struct {
	t    *testing.T
	name string
}

var vnets atomic.Int64

func newVnet(t *testing.T) vnet {
	t.Helper()
	if ngarp == "" {
		t.Skip("set NGARP_LIVE to the path of ngarp, and run as root")
	}
	v := vnet{t, fmt.Sprintf("ngarp%d_%d", os.Getpid(), vnets.Add(1))}
	ok(t, "jail", "-c", "name="+v.name, "vnet", "persist", "path=/")
	t.Cleanup(func() { must(t, lab.RemoveJail(v.name)) })
	v.sh("ifconfig lo0 127.0.0.1/8 up; sysctl net.fibs=2 net.inet6.ip6.dad_count=0 net.inet.icmp.icmplim=0")
	return v
}

// newRouter returns a vnet with the trunk epair0a, and the vnet at the trunk's far end.
func newRouter(t *testing.T) (router, far vnet) {
	t.Helper()
	router = newVnet(t)
	router.sh("ifconfig epair0 create mtu 1600 up")
	return router, router.newFarEnd()
}

// newFarEnd moves the other end of epair0a to a new vnet, under the name wire.
func (v vnet) newFarEnd() vnet {
	v.t.Helper()
	far := newVnet(v.t)
	v.sh("ifconfig epair0b name wire")
	ok(v.t, "ifconfig", "wire", "-vnet", v.name)
	ok(v.t, "ifconfig", "wire", "vnet", far.name)
	far.sh("ifconfig wire mtu 1600 up")
	// FreeBSD 13 destroys an epair only in the vnet that made it.
	v.t.Cleanup(func() { v.sh("ifconfig epair0a destroy") })
	return far
}

func (v vnet) command(argv ...string) *exec.Cmd {
	return exec.Command("jexec", append([]string{v.name}, argv...)...)
}

func (v vnet) sh(format string, args ...any) string {
	v.t.Helper()
	return ok(v.t, "jexec", v.name, "sh", "-ec", fmt.Sprintf(format, args...))
}

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// host is a subscriber's machine, as the far end of a trunk plays it.
type host struct {
	outer, inner int
	protocol     string
	// own has its addresses with their lengths, and gateway is an IPv4 address outside their subnets.
	own          []string
	gateway, mac string
}

// plugIn sets a host up, and returns what takes it away again.
func (v vnet) plugIn(h host) (unplug func()) {
	v.t.Helper()
	// A vlan(4) that is renamed the moment it is made can get its MAC shifted by a byte, so a second ifconfig does that.
	v.sh("ifconfig $(ifconfig vlan create vlan %d vlanproto %s vlandev wire) name o%[1]d up", h.outer, h.protocol)
	name, remove := fmt.Sprint("o", h.outer), fmt.Sprintf("ifconfig o%d destroy", h.outer)
	if h.inner != 0 {
		v.sh("ifconfig $(ifconfig vlan create vlan %d vlandev %s) name %[2]si up", h.inner, name)
		name += "i"
		remove = fmt.Sprintf("ifconfig %s destroy; %s", name, remove)
	}
	if h.mac != "" {
		v.sh("ifconfig %s ether %s", name, h.mac)
	}
	for _, own := range h.own {
		if strings.Contains(own, ":") {
			v.sh("ifconfig %s inet6 -ifdisabled %s", name, own)
		} else {
			v.sh("ifconfig %s inet %s alias", name, own)
		}
	}
	if h.gateway != "" {
		v.sh("route add -host %s -iface %s", h.gateway, name)
	}
	return func() { v.sh("%s", remove) }
}

func (v vnet) reaches(fib int, address string) bool {
	v.t.Helper()
	return runCommand(v.t, v.command("setfib", fmt.Sprint(fib), "ping", "-o", "-i", "0.3", "-t", "4", address)).status == 0
}

// ngNode is a node as ngctl list -l prints it.
type ngNode struct {
	name, kind, place string
	peers             map[string]string
}

var (
	nodeLine = regexp.MustCompile(`Name: (\S+)\s+Type: (\S+)\s+ID: (\w+)`)
	hookLine = regexp.MustCompile(`^\s+(\S+)\s+\S+\s+\S+\s+([0-9a-f]{8})\s+\S+\s*$`)
	replies  = regexp.MustCompile(`(?m)from "\[(\w+)\]:":\s+(?:Args:\s*(.*)$|No arguments$|((?:\w+:  .*\n)+))`)
	filter   = regexp.MustCompile(`hook="(\w+)"[^}]*?(?:vlan|vid)=(\d+)`)
	// The arp -s of FreeBSD 14.0 leaves a negative expiry, which arp then shows as permanent or in one of these ways.
	longExpired = regexp.MustCompile(`expired|expires in -\d+ seconds`)
	// sending takes away the flag that an ngeth has on FreeBSD 13 while a frame leaves it.
	sending = strings.NewReplacer("=8c43<", "=8843<", "OACTIVE,", "")
	word    = regexp.MustCompile(`[\w.#]+`)
)

// tableText writes out the table of an ng_vlan node from the hex dump that ngctl prints when it is too long for text.
func tableText(t *testing.T, dump string) string {
	const hexWidth, countSize, filterSize, tagAt = 16 * 3, 4, 38, 34
	var table []byte
	for line := range strings.Lines(dump) {
		_, digits, _ := strings.Cut(line, ":  ")
		data, err := hex.DecodeString(strings.ReplaceAll(digits[:hexWidth], " ", ""))
		must(t, err)
		table = append(table, data...)
	}
	var text strings.Builder
	for at := countSize; at+filterSize <= len(table); at += filterSize {
		hook, _, _ := bytes.Cut(table[at:], []byte{0})
		fmt.Fprintf(&text, "{ hook=%q vid=%d }", hook, binary.LittleEndian.Uint16(table[at+tagAt:]))
	}
	return text.String()
}

// graph returns a line for each node but the sockets, and the place of each ngeth. A place is the tags on the way from the trunk.
func (v vnet) graph() (lines []string, places map[string]string) {
	v.t.Helper()
	nodes := map[string]*ngNode{}
	var last *ngNode
	var questions strings.Builder
	ask := map[string][]string{"vlan": {"gettable", "getencapproto"}, "car": {"getconf"}, "eiface": {"getifname"}, "ether": {"getautosrc"}}
	// The kernel must fit a whole list into ngctl's socket.
	before := strings.TrimSpace(ok(v.t, "sysctl", "-n", "net.graph.recvspace"))
	ok(v.t, "sysctl", "net.graph.recvspace=600000")
	defer ok(v.t, "sysctl", "net.graph.recvspace="+before)
	for line := range strings.Lines(v.sh("ngctl list -l")) {
		if m := nodeLine.FindStringSubmatch(line); m != nil {
			last = &ngNode{name: m[1], kind: m[2], peers: map[string]string{}}
			nodes[strings.TrimLeft(m[3], "0")] = last
			for _, question := range ask[last.kind] {
				fmt.Fprintf(&questions, "msg [%s]: %s\n", m[3], question)
			}
		} else if m := hookLine.FindStringSubmatch(line); m != nil {
			last.peers[m[1]] = strings.TrimLeft(m[2], "0")
		}
	}
	answers := map[*ngNode][]string{}
	for _, m := range replies.FindAllStringSubmatch(v.sh("ngctl -f %s", saved(v.t, questions.String())), -1) {
		answers[nodes[m[1]]] = append(answers[nodes[m[1]]], m[2]+tableText(v.t, m[3]))
	}
	places = map[string]string{}
	var walk func(id, place string)
	walk = func(id, place string) {
		n := nodes[id]
		if n == nil || n.place != "" {
			return
		}
		n.place = place
		switch n.kind {
		case "ether":
			walk(n.peers["lower"], place)
		case "car":
			walk(n.peers["upper"], place)
		case "eiface":
			places[strings.Trim(answers[n][0], `"`)], answers[n] = place, nil
		case "vlan":
			table, protocol := answers[n][0], answers[n][1]
			answers[n] = []string{protocol}
			for _, m := range filter.FindAllStringSubmatch(table, -1) {
				walk(n.peers[m[1]], fmt.Sprintf("%s/%s:%s", place, protocol, m[2]))
			}
			walk(n.peers["nomatch"], place)
		}
	}
	for id, n := range nodes {
		if n.kind == "ether" {
			walk(id, n.name)
		}
	}
	for _, n := range nodes {
		if n.kind != "socket" {
			lines = append(lines, fmt.Sprintf("%s node at %q with %d hooks %v, marked %t", n.kind, n.place, len(n.peers), answers[n], strings.Contains(n.name, "~")))
		}
	}
	return lines, places
}

// stockView returns all that ngctl, ifconfig, netstat, arp and ndp show of the subscribers on epair0a, in sorted
// lines. What the kernel picks is replaced: the name of an ngeth by its place, and the trunk's MAC by a word.
func (v vnet) stockView() []string {
	v.t.Helper()
	lines, places := v.graph()
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, `"epair0b"`) })
	var name string
	for line := range strings.Lines(v.sh("ifconfig -a")) {
		if line[0] != '\t' {
			name, line, _ = strings.Cut(line, ":")
		}
		if name != "epair0b" && !strings.Contains(line, "hwaddr") {
			line, _, _ = strings.Cut(line, "scopeid")
			lines = append(lines, name+" "+line)
		}
	}
	for line := range strings.Lines(v.sh("netstat -rnW -F 0 | sed 's/^/fib 0 /'; netstat -rnW -F 1 | sed 's/^/fib 1 /'")) {
		// A route has its FIB, prefix, gateway, flags, next hop's number, MTU and interface.
		if f := strings.Fields(line); len(f) == 8 {
			lines = append(lines, strings.Join(slices.Delete(f, 5, 6), " "))
		}
	}
	for line := range strings.Lines(v.sh("arp -an; if ifconfig -a inet6 | grep -q 2001:; then ndp -an; fi")) {
		line = longExpired.ReplaceAllString(line, "permanent")
		if strings.Contains(line, "permanent") {
			lines = append(lines, line)
		}
	}
	mac := strings.TrimSpace(v.sh("ifconfig epair0a | awk '$1 == \"ether\" { print $2 }'"))
	automatic := regexp.MustCompile(`fe80::[0-9a-f:]*ff:fe[0-9a-f:]*`)
	for i, line := range lines {
		line = automatic.ReplaceAllString(strings.ReplaceAll(sending.Replace(line), mac, "TRUNK"), "LINKLOCAL")
		line = word.ReplaceAllStringFunc(line, func(w string) string {
			switch {
			case strings.HasPrefix(w, "link#"):
				return "link"
			case strings.HasPrefix(w, "ngeth") && places[w] != "":
				return places[w]
			}
			return w
		})
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	for name, place := range places {
		if !strings.HasPrefix(name, "ngeth") {
			lines = append(lines, name+" is at "+place)
		}
	}
	slices.Sort(lines)
	return lines
}

// sameView fails with the first few lines that only one of two views has.
func sameView(t *testing.T, what string, got, want []string) {
	t.Helper()
	balance := map[string]int{}
	for _, line := range got {
		balance[line]++
	}
	for _, line := range want {
		balance[line]--
	}
	var differences []string
	for line, count := range balance {
		if count != 0 {
			differences = append(differences, fmt.Sprintf("%s (%+d)", line, count))
		}
	}
	slices.Sort(differences)
	if len(differences) > 0 {
		t.Errorf("%s: %d lines differ:\n%s", what, len(differences), strings.Join(differences[:min(len(differences), 30)], "\n"))
	}
}
