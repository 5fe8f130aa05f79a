package iface_test

import (
	"net/netip"
	"strings"
	"testing"
)

func TestARepeatedWordChangesNothing(t *testing.T) {
	m := newModel(t)
	m.command("create vlan7")
	for _, words := range []string{
		"vlan 7 vlandev ix0", "vlan 8", "vlanproto 802.1ad", "-vlandev", "vlan 9 vlandev ngeth0",
		"up", "down", "mtu 1400", "ether 2:0:5e:10:0:30", "fib 1", "description x", "-description", "staticarp", "inet6 no_dad",
		"inet 192.0.2.1/24", "inet 198.51.100.1/24 alias", "inet 203.0.113.1/24", "inet 203.0.113.1/25", "inet 203.0.113.1/25 broadcast 203.0.113.9",
		"inet 203.0.113.1/25", "inet 203.0.113.1/25 down", "inet 203.0.113.1/25", "inet6 2001:db8::1", "inet6 2001:db8::1/48",
		"inet6 2001:db8::1/48 ifdisabled", "inet6 2001:db8::1/48",
	} {
		if first, second := m.command("set vlan7 "+words), m.command("set vlan7 name vlan7 "+words); first.err != "" || first.writes == 0 || second != (outcome{}) {
			t.Errorf("%s: first %+v, and then %+v", words, first, second)
		}
	}
	if got := m.show("vlan7"); got != `up=true mtu=1400 fib=1 ether=02:00:5e:10:00:30 "" ngeth0:9/8100 [198.51.100.1/24 203.0.113.1/25 2001:db8::1/48]` {
		t.Error(got)
	}
}

func TestCommands(t *testing.T) {
	const vlans = "create vlan7 vlan 7 vlandev ix0; create ix0.8"
	for _, c := range []struct{ setup, command, err, notes, look, has string }{
		{"", "create vlan01 vlan 1 vlandev ix0", "", "", "vlan01", "ix0:1/8100"},
		{"", "create vlan100012 vlan 12 vlandev ix0", "", "", "vlan100012", "ix0:12/8100"},
		{"", "create vlan01", "", "", "vlan01", `"" []`},
		{"", "create ix0.200 vlanproto 802.1ad up", "", "", "ix0.200", "ix0:200/88a8"},
		{"", "create ix0.5 vlan 6 vlandev ngeth0", "", "", "ix0.5", "ngeth0:6/"},
		{vlans + "; set vlan7 name old", "create vlan7 vlan 9 vlandev ix0", "", "", "vlan7", "ix0:9/"},
		{vlans + "; set vlan7 name vlan0", "create lan vlan 9 vlandev ix0", "", "", "vlan0", "ix0:7/"},
		{vlans, "create vlan7 vlan 7 vlandev ix0", "interface vlan7 already exists", "", "vlan7", "ix0:7/"},
		{vlans, "create vlan9 vlan 7 vlandev ix0", "vlan9: create: ix0 already has VLAN 7", "", "vlan9", "absent"},
		{vlans, "create lan vlan 7 vlandev foo", "interface foo does not exist", "", "lan", "absent"},
		{vlans, "set vlan7 vlan 8", "vlan7: vlan 8: ix0 already has VLAN 8", "", "vlan7", "ix0:7/"},
		{vlans, "set vlan7 vlan 7 vlandev ngeth0", "needs -vlandev first", "", "vlan7", "ix0:7/"},
		{"", "set ngeth0 vlan 7 vlandev ix0", "it is not a vlan(4) interface", "", "ngeth0", `"" []`},
		{"", "set ngeth0 vlanpcp 3", "it is not a vlan(4) interface", "", "ngeth0", `"" []`},
		{"", "set ng0 ether 2:0:0:0:0:1", "it has no Ethernet address", "", "ng0", "ether= "},
		{"set ngeth0 inet 192.0.2.1/24", "set ngeth0 fib 1 fib 2 fib 0", "", "", "ngeth0", "fib=0"},
		{"", "set ngeth0 inet 192.0.2.1 -alias", "address not available", "", "ngeth0", "[]"},
		{"set ngeth0 inet 192.0.2.1/24", "set ngeth0 inet 192.0.2.99/24", "192.0.2.1/24 was put back", "", "ngeth0", "[192.0.2.1/24]"},
		{"set ngeth0 inet 192.0.2.1/24", "set ngeth0 fib 1", "", "192.0.2.1/24 stays in FIB 0", "ngeth0", "fib=1"},
		{"set ngeth0 inet 192.0.2.1/24", "set ngeth0 inet 192.0.2.1/24 fib 1", "", "", "ngeth0", "fib=1"},
	} {
		m := newModel(t)
		m.Refuse = netip.MustParseAddr("192.0.2.99")
		if o := m.batch(c.setup); o.err != "" {
			t.Fatal(o.err)
		}
		count := len(m.Interfaces)
		if o := m.command(c.command); !says(o.err, c.err) || !says(o.notes, c.notes) || !strings.Contains(m.show(c.look), c.has) || o.err != "" && len(m.Interfaces) != count {
			t.Errorf("%s: %+v, and %s is %s", c.command, o, c.look, m.show(c.look))
		}
	}
}

// says reports whether a text holds a part, or is empty if the part is.
func says(text, part string) bool { return strings.Contains(text, part) && (part != "" || text == "") }

func TestAnAddressIsNotDeletedForOneThatCannotBeAdded(t *testing.T) {
	m := newModel(t)
	m.batch("set ng0 inet 192.0.2.1/32 192.0.2.2; set ngeth0 inet6 2001:db8::1")
	for _, command := range []string{"set ng0 inet 192.0.2.1/32", "set ng0 inet 192.0.2.9/32", "set ngeth0 inet6 2001:db8::1/0", "set ngeth0 inet6 2001:db8::1 2001:db8::2"} {
		if o := m.command(command); o.err == "" || o.writes != 0 {
			t.Errorf("%s: %+v", command, o)
		}
	}
}
