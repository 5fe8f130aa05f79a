//go:build freebsd

package livetest

import (
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/lab"
	"github.com/ngarp/ngarp/ngbridge"
)

func TestEachChangeShowsInIfconfig(t *testing.T) {
	l := newLab(t)
	port, session := l.AddPort(100, 2), l.AddSession(0)
	for _, name := range []string{"lab0", "lab1", "vlan4001", l.Trunk + ".9"} {
		l.Adopt(name)
	}
	expand := strings.NewReplacer("TRUNK", l.Trunk, "PORT", port.Name, "SESSION", session).Replace
	for _, step := range []struct{ command, look, has, lacks string }{
		{"create vlan4001 vlan 7 vlandev TRUNK", "vlan4001", "vlan: 7 vlanproto: 802.1q vlanpcp: 0 parent interface: TRUNK", "<UP"},
		{"create TRUNK.9 up", "TRUNK.9", "vlan: 9 ", "inet "},
		{"create lab0 vlan 8 vlandev TRUNK", "lab0", "vlan: 8 ", "<UP"},
		{"set lab0 up", "lab0", "<UP,", "description"},
		{"set lab0 down", "lab0", "<BROADCAST,", "<UP"},
		{"set lab0 mtu 1400", "lab0", "mtu 1400", "mtu 1500"},
		{"set lab0 name lab1 description flat", "lab1", "description: flat\n", "lab0"},
		{"set lab1 -description", "lab1", "lab1:", "description"},
		{"set lab1 inet 198.18.0.1/24", "lab1", "inet 198.18.0.1 netmask 0xffffff00 broadcast 198.18.0.255", "198.18.1."},
		{"set lab1 inet 198.18.1.1 netmask 255.255.255.128", "lab1", "inet 198.18.1.1 netmask 0xffffff80", "198.18.0.1"},
		{"set lab1 inet 198.18.2.1/32 alias", "lab1", "198.18.1.127\n\tinet 198.18.2.1 netmask 0xffffffff", "198.18.0.1"},
		{"set lab1 inet 198.18.1.1 -alias", "lab1", "inet 198.18.2.1", "198.18.1.1"},
		{"set lab1 inet6 -ifdisabled", "lab1", "nd6 options", "IFDISABLED"},
		{"set lab1 inet6 2001:db8::1 prefixlen 48 alias", "lab1", "inet6 2001:db8::1 prefixlen 48", "deprecated"},
		{"set lab1 inet6 fe80::99 inet6 2001:db8::1 -alias", "lab1", "inet6 fe80::99%lab1 prefixlen 64", "2001:db8::1"},
		{"set lab1 inet6 fe80::99 -alias inet6 ifdisabled", "lab1", "IFDISABLED", "fe80::99"},
		{"set SESSION inet 198.19.0.1/32 198.19.0.2", "SESSION", "inet 198.19.0.1 --> 198.19.0.2", "broadcast"},
		{"destroy lab1", "-l", "vlan4001", "lab1"},
		{"destroy PORT", "-l", "vlan4001", "PORT "},
	} {
		ok(t, append([]string{ngarp, "iface"}, strings.Fields(expand(step.command))...)...)
		if view := ok(t, "ifconfig", expand(step.look)); !strings.Contains(view, expand(step.has)) || strings.Contains(view, expand(step.lacks)) {
			t.Fatalf("after %q, ifconfig should have %q and lack %q:\n%s", step.command, step.has, step.lacks, view)
		}
	}

	for command, want := range map[string]string{
		"set foo up": "interface foo does not exist", "set foo inet 198.18.0.1/24 alias": "interface foo does not exist",
		"set foo inet6 ifdisabled": "interface foo does not exist", "destroy foo": "interface foo does not exist", "show foo": "interface foo does not exist",
		"create vlan4002 vlan 1 vlandev foo": "interface foo does not exist", "create vlan4001": "interface vlan4001 already exists",
		"create vlan4002 vlan 7 vlandev TRUNK": "already has VLAN 7", "create nodriver0": "no loaded driver",
		"set vlan4001 inet 198.18.9.9 -alias": "address not available", "set SESSION inet 198.19.9.1/32": "a peer address is required",
	} {
		if r := run(t, append([]string{ngarp, "iface"}, strings.Fields(expand(command))...)...); r.status != 2 || !strings.Contains(r.stderr, want) {
			t.Errorf("%s: want %q, got %+v", command, want, r)
		}
	}
	if view := ok(t, "ifconfig", session); !strings.Contains(view, "198.19.0.1 --> 198.19.0.2") {
		t.Errorf("a refused address took the old one with it:\n%s", view)
	}
}

func TestBatchStopsAtTheFirstError(t *testing.T) {
	name := newLab(t).AddPort(100, 2).Name
	for _, c := range []struct{ flag, mtu, says string }{{"--", "mtu 1400", "stopped at line 2; 1 of 3"}, {"--keep-going", "mtu 1300", "2 of 3 commands were done"}} {
		cmd := exec.Command(ngarp, "iface", "batch", c.flag, "-")
		cmd.Stdin = strings.NewReader("set " + name + " mtu 1400\r\nset foo up\r\nset " + name + " mtu 1300\r\n")
		if r := runCommand(t, cmd); r.status != 2 || !strings.Contains(r.stderr, c.says) || !strings.Contains(ok(t, "ifconfig", name), c.mtu) {
			t.Errorf("%s: %+v", c.flag, r)
		}
	}
}

// runBatch feeds a batch to a program, which is a build of ngarp.
func runBatch(t *testing.T, program, text string, flags ...string) result {
	t.Helper()
	cmd := exec.Command(program, append([]string{"iface", "batch", "-"}, flags...)...)
	cmd.Stdin = strings.NewReader(text)
	return runCommand(t, cmd)
}

// Two interfaces differ in their name, index and link-local address, and in how
// far duplicate address detection has got.
var individual = regexp.MustCompile(`(?m)^\w+:| tentative|^\t(inet6 fe80|hwaddr).*\n`)

// Each line goes to one interface through ngarp, and to its twin through ifconfig.
func TestEachWordDoesWhatIfconfigDoes(t *testing.T) {
	l := newLab(t)
	ours, theirs := l.Clone("epair"), l.Clone("epair")
	l.Adopt("vlan01")
	l.Adopt("twin")
	for _, parent := range []string{ours, theirs} {
		ok(t, "ifconfig", parent, "ether", "02:00:5e:10:00:01") // A VLAN takes its parent's MAC.
	}
	ok(t, ngarp, "iface", "create", "vlan01", "vlan", "1", "vlandev", ours)
	ok(t, "ifconfig", "vlan", "create", "vlan", "1", "vlandev", theirs, "name", "twin")
	lines := []string{
		"vlan 2 vlandev PARENT", "vlan 3", "-vlandev", "vlan 4 vlandev PARENT", "vlanpcp 5",
		"ether 2:0:5e:10:0:30", "mtu 1400", "metric 3", "description flat", "up", "-arp", "arp", "staticarp", "-staticarp", "promisc", "-promisc", "monitor", "-monitor",
		"inet6 -auto_linklocal accept_rtadv no_radr no_dad no_prefer_iface -nud", "inet6 -accept_rtadv nud", "down",
		"inet 198.18.0.1/24", "inet 198.18.0.1/25", "inet 198.18.0.1/25 broadcast 198.18.0.126", "inet 198.18.0.1/25", "down", "inet 198.18.0.1/25",
		"inet 198.18.1.0/31 alias", "inet 198.18.2.1/32 alias", "inet 198.18.3.1/24", "inet 198.18.2.1 -alias",
		"inet6 2001:db8::1/64", "inet6 ifdisabled", "inet6 2001:db8::1/64", "inet6 2001:db8::1 -alias",
	}
	if strings.TrimSpace(ok(t, "sysctl", "-n", "net.fibs")) != "1" {
		lines = append(lines, "fib 1", "fib 0")
	}
	// The ifconfig of FreeBSD 13 ignores a vlanproto that stands alone, and fails on one that follows the parent.
	if !strings.HasPrefix(ok(t, "sysctl", "-n", "kern.osrelease"), "13.") {
		lines = append(lines, "vlanproto 802.1ad", "vlan 5", "vlan 6 vlandev PARENT vlanproto 802.1q")
	}
	// Each has subnets of its own, since two interfaces cannot both have the route to one.
	toTwin := strings.NewReplacer("PARENT", theirs, "198.18.", "198.19.", "2001:db8::", "2001:db8:1::")
	fromTwin := strings.NewReplacer(theirs, ours, "198.19.", "198.18.", "2001:db8:1::", "2001:db8::")
	compare := func(line, ourName, theirName string) {
		t.Helper()
		got := run(t, append([]string{ngarp, "iface", "set", ourName}, strings.Fields(strings.ReplaceAll(line, "PARENT", ours))...)...)
		want := run(t, append([]string{"ifconfig", theirName}, strings.Fields(toTwin.Replace(line))...)...)
		gotView := individual.ReplaceAllString(ok(t, "ifconfig", ourName), "")
		wantView := individual.ReplaceAllString(fromTwin.Replace(ok(t, "ifconfig", theirName)), "")
		if (got.status == 0) != (want.status == 0) || gotView != wantView {
			t.Fatalf("after %q, ngarp gives %+v\n%s\nand ifconfig %+v\n%s", line, got, gotView, want, wantView)
		}
	}
	for _, line := range lines {
		compare(line, "vlan01", "twin")
	}
	// A loopback interface has capabilities that can be switched on every release.
	ourLoop, theirLoop := l.Clone("lo"), l.Clone("lo")
	for _, line := range []string{"-rxcsum -tso -lro -vlanhwtag", "-txcsum", "rxcsum txcsum"} {
		compare(line, ourLoop, theirLoop)
	}
}

// listenForChanges returns a function that counts the messages about addresses,
// routes and interfaces that the kernel has sent since.
func listenForChanges(t *testing.T) (count func() int) {
	fd, err := syscall.Socket(syscall.AF_ROUTE, syscall.SOCK_RAW|syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, 0)
	must(t, err)
	t.Cleanup(func() { must(t, syscall.Close(fd)) })
	return func() (n int) {
		changes := []byte{syscall.RTM_ADD, syscall.RTM_DELETE, syscall.RTM_NEWADDR, syscall.RTM_DELADDR, syscall.RTM_IFANNOUNCE}
		for message := make([]byte, 2048); ; {
			if _, err := syscall.Read(fd, message); err != nil {
				return n
			}
			if slices.Contains(changes, message[3]) {
				n++
			}
		}
	}
}

// NGARP_LIVE_386 may name a GOARCH=386 build, to try it on a 64-bit kernel.
func TestASecondRunChangesNothing(t *testing.T) {
	for arch, program := range map[string]string{"native": ngarp, "386": os.Getenv("NGARP_LIVE_386")} {
		t.Run(arch, func(t *testing.T) {
			if program == "" {
				t.Skip("there is no such build to run")
			}
			l := newLab(t)
			for _, name := range []string{"vlan01", "vlan100012", l.Trunk + ".200", "flat12", "vlan4001", "lan"} {
				l.Adopt(name)
			}
			port, spare := l.AddPort(100, 2), l.AddPort(100, 3)
			batch := strings.NewReplacer("TRUNK", l.Trunk, "PORT", port.Name, "SPARE", spare.Name, "SESSION", l.AddSession(0)).Replace(`
				create vlan01 vlan 1 vlandev TRUNK
				create vlan100012 vlan 12 vlandev TRUNK inet 198.18.4.0/31 inet 198.18.4.9/32 alias
				create TRUNK.200 vlanproto 802.1ad up
				set vlan01 -vlandev vlan 2 vlandev TRUNK
				create vlan4001 vlan 7 vlandev TRUNK inet 198.18.2.1/24
				set vlan4001 name flat12 inet 198.18.3.1/24
				create vlan4001 vlan 8 vlandev TRUNK
				create bridge name lan
				set PORT down ether 02:00:5e:10:00:30 mtu 1400
				set PORT name cust1 inet 198.18.0.1/24 inet 198.18.1.1/24 alias
				set cust1 inet6 2001:db8::1/64 inet6 fe80::1 inet6 2001:db8:9::1 -alias up
				set SESSION inet 198.19.0.1/32 198.19.0.2 inet6 2001:db8:1::1/128 2001:db8:1::2 inet6 fe80::1/128 fe80::2
				destroy SPARE`)
			if r := runBatch(t, program, batch); r.status != 0 || r.stderr != "" {
				t.Fatalf("the first run: %+v", r)
			}
			for name, want := range map[string]string{
				"vlan01": "vlan: 2 vlanproto: 802.1q", "vlan100012": "vlan: 12 ", l.Trunk + ".200": "vlan: 200 vlanproto: 802.1ad", "cust1": "inet6 2001:db8::1 prefixlen 64",
			} {
				if view := ok(t, "ifconfig", "-L", name); !strings.Contains(view, want) || strings.Contains(view, "deprecated") || strings.Contains(view, "vltime") {
					t.Errorf("%s should have %q:\n%s", name, want, view)
				}
			}
			ok(t, "route", "add", "198.18.9.0/24", "198.18.0.2")
			ok(t, "route", "add", "-6", "2001:db8:ff::/56", "2001:db8::2")
			view := func() string { return strings.ReplaceAll(ok(t, "ifconfig", "-a"), " tentative", "") }
			before, changes := view(), listenForChanges(t)
			if r := runBatch(t, program, batch); r.status != 0 {
				t.Errorf("the second run: %+v", r)
			}
			ok(t, program, "iface", "set", "cust1", "inet", "198.18.0.1/24", "inet", "198.18.1.1/24", "inet6", "2001:db8::1/64")
			if n := changes(); n != 0 || view() != before {
				t.Errorf("the kernel told of %d changes, from\n%s\nto\n%s", n, before, view())
			}
			if routes := ok(t, "route", "-n", "get", "198.18.9.1") + ok(t, "route", "-n", "get", "-6", "2001:db8:ff::1"); strings.Count(routes, "interface: cust1") != 2 {
				t.Errorf("a subscriber's route was lost:\n%s", routes)
			}
			// The kernel itself refuses to change the length of an IPv6 address.
			ok(t, program, "iface", "set", "cust1", "inet6", "2001:db8::1/48")
			if changes() == 0 || !strings.Contains(view(), "2001:db8::1 prefixlen 48") {
				t.Errorf("a real change was not made, or not heard:\n%s", view())
			}
		})
	}
}

func TestAnAddressGetsItsRouteInTheFIBOfItsLine(t *testing.T) {
	name := newLab(t).AddPort(100, 2).Name
	if strings.TrimSpace(ok(t, "sysctl", "-n", "net.fibs")) == "1" {
		t.Skip("this kernel has one FIB")
	}
	ok(t, ngarp, "iface", "set", name, "inet", "198.18.0.1/24")
	ok(t, ngarp, "iface", "set", name, "inet", "198.18.0.1/24", "fib", "1")
	if route := ok(t, "route", "-n", "get", "-fib", "1", "198.18.0.2"); !strings.Contains(route, "interface: "+name) {
		t.Errorf("FIB 1 has:\n%s", route)
	}
	if r := run(t, "route", "-n", "get", "-fib", "0", "198.18.0.2"); strings.Contains(r.stdout, "interface: "+name) {
		t.Errorf("FIB 0 still has:\n%s", r.stdout)
	}
	if r := run(t, ngarp, "iface", "set", name, "fib", "0"); r.status != 0 || !strings.Contains(r.stderr, "198.18.0.1/24 stays in FIB 1") {
		t.Errorf("a FIB alone: %+v", r)
	}
	ok(t, ngarp, "iface", "set", name, "fib", "1") // The kernel removes the route only from the interface's FIB.
}

func TestAnAddressKeepsItsVHIDFlagsAndLifetime(t *testing.T) {
	l := newLab(t)
	name := l.Clone("epair")
	if r := run(t, "ifconfig", name, "inet", "198.18.0.1/24", "vhid", "7", "advskew", "100", "pass", "secret"); r.status != 0 {
		t.Skipf("this kernel has no CARP: %+v", r)
	}
	ok(t, "ifconfig", name, "inet6", "2001:db8::1/64", "vhid", "8", "advskew", "90", "prefer_source")
	ok(t, "ifconfig", name, "inet6", "2001:db8:1::1/64", "anycast", "pltime", "500", "vltime", "900")
	for _, c := range []struct{ words, has string }{
		{"inet 198.18.0.1/25", `198.18.0.1 netmask 0xffffff80 broadcast 198.18.0.127 vhid 7`},
		{"inet6 2001:db8::1/56", `2001:db8::1 prefixlen 56 (tentative )?prefer_source vhid 8`},
		{"inet6 2001:db8:1::1/56", `2001:db8:1::1 prefixlen 56 anycast (tentative )?pltime (500|4\d\d) vltime (900|8\d\d)`},
	} {
		r := run(t, append([]string{ngarp, "iface", "set", name}, strings.Fields(c.words)...)...)
		view := ok(t, "ifconfig", "-L", name)
		kept := strings.Contains(view, "vhid 7 advbase 1 advskew 100") && strings.Contains(view, "vhid 8 advbase 1 advskew 90")
		if r.status != 0 || !kept || !regexp.MustCompile(c.has).MatchString(view) || strings.Contains(view, "192.0.0.8") || strings.Contains(view, "100::8") {
			t.Errorf("%s: %+v\n%s", c.words, r, view)
		}
	}
	ok(t, ngarp, "iface", "set", name, "inet", "198.18.0.2/25")
	if view := ok(t, "ifconfig", name) + ok(t, "route", "-n", "get", "198.18.0.9"); strings.Contains(view, "vhid 7") || !strings.Contains(view, "interface: "+name) {
		t.Errorf("another address should be a plain one, with its route:\n%s", view)
	}
}

func TestDestroyRightAfterAnIPv6Address(t *testing.T) {
	l := newLab(t)
	l.Adopt("lab0")
	changes := listenForChanges(t)
	batch := strings.Repeat("create lab0 vlan 8 vlandev "+l.Trunk+" up inet6 2001:db8::1 inet6 2001:db8::2 inet6 2001:db8::2 -alias\ndestroy lab0\n", 50)
	if r := runBatch(t, ngarp, batch); r.status != 0 || changes() == 0 {
		t.Fatalf("%+v", r)
	}
	// A timer that outlived its interface would fire in these seconds.
	time.Sleep(2 * time.Second)
	if list := ok(t, "ifconfig", "-l"); strings.Contains(list, "lab0") {
		t.Error(list)
	}
}

// On FreeBSD 14.0, ifconfig here leaves a VLAN whose removal panics the kernel.
func TestATakenTagLeavesTheVLANAsItWas(t *testing.T) {
	l := newLab(t)
	name := l.Clone(l.Trunk + ".5")
	l.Clone(l.Trunk + ".6")
	before := ok(t, "ifconfig", "-l") + ok(t, "ifconfig", name)
	r := run(t, ngarp, "iface", "set", name, "vlan", "6")
	if after := ok(t, "ifconfig", "-l") + ok(t, "ifconfig", name); r.status != 2 || !strings.Contains(r.stderr, "already has VLAN 6") || after != before {
		t.Errorf("%+v\n%s", r, after)
	}
}

// shapedPort builds an ngeth behind nodes of some types, on VLAN 50 of the lab's
// trunk. It returns the interface's name.
func shapedPort(t *testing.T, l *lab.Lab, chain ...[3]string) string {
	at, hook := l.Trunk+":lower", "v50"
	for _, node := range append(chain, [3]string{"eiface", "ether"}) {
		ok(t, "ngctl", "mkpeer", at, node[0], hook, node[1])
		if hook == "v50" {
			ok(t, "ngctl", "msg", at, "addfilter", `{ vid=50 hook="v50" }`)
		}
		at, hook = at+"."+hook, node[2]
		at = "[" + regexp.MustCompile(`ID: 0*(\w+)`).FindStringSubmatch(ok(t, "ngctl", "show", "-n", strings.Replace(at, ":.", ":", 1)))[1] + "]:"
	}
	return strings.Fields(ok(t, "ngctl", "show", "-n", at))[1]
}

func TestDestroyAndWhatServedTheInterface(t *testing.T) {
	l := newLab(t)
	l.AddPort(100, 2)
	l.AddFilteredSession(0)
	graph := func() string {
		nodes := regexp.MustCompile(`(?m)^.*Type: socket.*\n`).ReplaceAllString(ok(t, "ngctl", "list"), "")
		return nodes + ok(t, "ngctl", "msg", l.Trunk+":lower", "gettable")
	}
	car, tee, pipe := [3]string{"car", "lower", "upper"}, [3]string{"tee", "left", "right"}, [3]string{"pipe", "lower", "upper"}
	before := graph()
	for _, build := range []func() string{
		func() string { return shapedPort(t, l) },
		func() string { return shapedPort(t, l, car) },
		func() string { return shapedPort(t, l, pipe, tee, [3]string{"netflow", "iface0", "out0"}, car) },
		func() string { return l.AddFilteredSession(1) },
	} {
		if r := run(t, ngarp, "iface", "destroy", "--circuit", build()); r != (result{}) || graph() != before {
			t.Fatalf("%+v; the graph was\n%s\nand is\n%s", r, before, graph())
		}
	}

	r := run(t, ngarp, "iface", "destroy", shapedPort(t, l, car))
	if r.status != 0 || !strings.Contains(r.stderr, "leaves the car node") || !strings.Contains(r.stderr, "hook v50") || !strings.Contains(graph(), "v50") {
		t.Fatalf("without --circuit: %+v\n%s", r, graph())
	}
	_, advice, _ := strings.Cut(r.stderr, "so does: ")
	ok(t, "sh", "-c", advice)
	if graph() != before {
		t.Errorf("after the command in %q, the graph is\n%s", r.stderr, graph())
	}
}

// As in TestChangesSurviveChurn, the changes go to interfaces of their own. The
// reading calls are also aimed at the interfaces that are coming and going.
func TestSettingsAndCircuitsSurviveChurn(t *testing.T) {
	l := newLab(t)
	l.Adopt("lab0")
	c := startChurn(t)
	k, err := kernel.Open()
	must(t, err)
	defer k.Close()
	socket, err := k.Netgraph()
	must(t, err)
	defer socket.Close()
	loop := l.Clone("lo")
	l.AddFilteredSession(0) // This session keeps the shared nodes alive.
	fibs, err := strconv.Atoi(strings.TrimSpace(ok(t, "sysctl", "-n", "net.fibs")))
	must(t, err)
	batch := strings.Repeat(fmt.Sprintf("create lab0 vlan 8 vlandev %[1]s vlanproto 802.1ad up ether 2:0:0:0:0:1 fib %d metric 1 vlanpcp 3 staticarp inet6 2001:db8::1\n"+
		"set lab0 -vlandev vlan 9 vlandev %[1]s\ndestroy lab0\n", l.Trunk, fibs-1), 5)
	runs, hits := 0, 0
	for end := time.Now().Add(*churnTime); time.Now().Before(end); runs++ {
		port := shapedPort(t, l, [3]string{"car", "lower", "upper"})
		text := fmt.Sprintf("%sset %s %srxcsum\nset %[4]s inet6 2001:db8:1::1 up\ndestroy %[4]s\ndestroy %s\n", batch, loop, []string{"-", ""}[runs%2], port, l.AddFilteredSession(1+runs))
		if r := runBatch(t, ngarp, text, "--circuit"); r.status != 0 {
			t.Fatalf("%+v", r)
		}
		// FreeBSD 13 refuses a new tag, after the trial that is the point here.
		ok(t, ngarp, "iface", "create", "lab0", "vlan", "8", "vlandev", l.Trunk)
		if r := run(t, ngarp, "iface", "set", "lab0", "vlan", "9"); r.status != 0 && !strings.Contains(r.stderr, "-vlandev first") {
			t.Fatalf("%+v", r)
		}
		must(t, k.Destroy("lab0"))
		for round := range 200 {
			n := max(int(c.made.Load())-round%8, 0) % churnSpan
			for _, setting := range []kernel.Setting{kernel.Flags, kernel.NDFlags, kernel.Capabilities, kernel.MTU, kernel.FIB, kernel.Metric} {
				if _, err := k.Get(fmt.Sprint("c", n), setting); err == nil {
					hits++
				}
			}
			// Any of these may fail, since the interface may be gone.
			_, _ = k.Groups(fmt.Sprint("c", n))
			_, _ = k.Attributes(fmt.Sprint("c", n), churnAddress(n))
			_, _ = k.AddressFlags(fmt.Sprint("c", n), netip.MustParseAddr("fe80::1"))
			_, _ = k.VLANConfig(fmt.Sprint("c", n&^3))
			_, _ = k.Get(fmt.Sprint("c", n&^3), kernel.VLANPriority)
			// On a fragile kernel this would hang. ngarp asks it only of a node that it is about to shut down itself.
			if !socket.Fragile() {
				_, _ = socket.InterfaceName(ngbridge.Address{Name: fmt.Sprint("ngeth", round%8)}, ngbridge.TypeEiface)
			}
		}
	}
	t.Logf("%d batches and %d readings, while %d interfaces came and went", runs, hits, c.made.Load())
	if hits == 0 {
		t.Error("no call met an interface of the churn")
	}
}
