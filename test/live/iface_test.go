//go:build freebsd

package livetest

import (
	"os/exec"
	"strings"
	"testing"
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
