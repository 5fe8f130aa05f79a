package iface_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
)

func TestAnAddressKeepsWhatTheWordsCannotSay(t *testing.T) {
	for _, c := range []struct {
		words, err, want string
	}{
		{"inet 192.0.2.99/24", "exists", "192.0.2.1/24 vhid 7; 2001:db8::1/64 vhid 8; "},
		{"inet 192.0.2.1/25", "", "2001:db8::1/64 vhid 8; 192.0.2.1/25 vhid 7; "},
		{"inet 192.0.2.2/24", "", "2001:db8::1/64 vhid 8; 192.0.2.2/24 vhid 0; "},
		{"inet 192.0.2.1/24 fib 1 inet6 2001:db8::1", "", "192.0.2.1/24 vhid 7; 2001:db8::1/64 vhid 8; "},
		{"inet6 2001:db8::1/48", "", "192.0.2.1/24 vhid 7; 2001:db8::1/48 vhid 8; "},
		{"inet6 2001:db8::1/1", "was put back", "192.0.2.1/24 vhid 7; 2001:db8::1/64 vhid 8; "},
	} {
		m, ipv6 := newModel(t), netip.MustParseAddr("2001:db8::1")
		m.Refuse = netip.MustParseAddr("192.0.2.99")
		m.command("set ngeth0 inet 192.0.2.1/24 inet6 2001:db8::1")
		ifc := m.Named("ngeth0")
		ifc.Addresses[0].VHID, ifc.Addresses[1].VHID, m.Extra(ifc).Flags[ipv6] = 7, 8, preferSource
		o, got := m.command("set ngeth0 "+c.words), ""
		for _, a := range ifc.Addresses {
			got += fmt.Sprintf("%v vhid %d; ", a.Prefix, a.VHID)
		}
		if !says(o.err, c.err) || got != c.want || m.Extra(ifc).Flags[ipv6]&preferSource == 0 {
			t.Errorf("%s: %+v, leaving %s with the flags %x", c.words, o, got, m.Extra(ifc).Flags[ipv6])
		}
	}
}

// The model fails the test if an interface goes while it has a tentative address.
func TestDestroyEndsDuplicateAddressDetection(t *testing.T) {
	m := newModel(t)
	m.batch("create vlan7 vlan 7 vlandev ix0 inet6 2001:db8::1; set ix0 inet6 2001:db8:1::1; set ngeth0 inet6 2001:db8:2::1")
	if o := m.command("destroy ix0"); o.err == "" || o.writes != 0 {
		t.Errorf("a network card: %+v", o)
	}
	m.Busy = true
	if o := m.command("destroy vlan7"); o.err == "" || !strings.Contains(m.show("vlan7"), "[2001:db8::1/64]") || m.Extra(m.Named("vlan7")).NDFlags != 0 {
		t.Errorf("a destroy that fails: %+v, leaving %s", o, m.show("vlan7"))
	}
	m.Busy = false
	if o := m.batch("destroy vlan7; destroy --circuit ngeth0"); o.err != "" || m.show("vlan7") != "absent" {
		t.Errorf("%+v", o)
	}
}
