package iface_test

import (
	"strings"
	"testing"
)

// Each batch is also cut off after each of its lines, and then run whole.
func TestASecondRunChangesNothing(t *testing.T) {
	const old = "create vlan7 vlan 7 vlandev ix0 inet 192.0.2.1/24"
	for _, c := range []struct{ setup, batch, look, has, notes string }{
		{"", "create vlan01 vlan 1 vlandev ix0; create ix0.200 vlanproto 802.1ad up; set ngeth0 ether 2:0:5e:10:0:30; set ngeth0 fib 1; set vlan01 vlan 2 vlandev ix0",
			"vlan01", "ix0:2/", "line 1: vlan01 is already as the batch would leave it"},
		{"", "create vlan7 vlan 7 vlandev ix0 mtu 1400; set vlan7 name flat up; set flat inet 192.0.2.1/24", "flat", "[192.0.2.1/24]", ""},
		{"", "create vlan vlan 7 vlandev ix0 name flat; set flat up", "flat", "up=true", ""},
		{"", "create new vlan 7 vlandev ix0 name a; create new vlan 8 vlandev ix0 name b; set b up", "b", "ix0:8/", ""},
		{"", "create bridge name lan; set lan inet 192.0.2.1/24", "lan", "[192.0.2.1/24]", ""},
		{"", "set ngeth0 mtu 1400; set ngeth0 name a; set a name b description x; set b inet6 2001:db8::1", "b", `"x" [2001:db8::1/64]`, ""},
		{"", "set ng0 name pppoe0; set pppoe0 inet 192.0.2.1/32 192.0.2.2", "pppoe0", "[192.0.2.1/32]", ""},
		{"", "create vlan7 vlan 7 vlandev ix0; set ix0 name wan", "vlan7", "wan:7/", "wan is taken to be what an earlier run made of ix0"},
		{"", "set ngeth0 down; set ngeth0 mtu 1400; set ngeth0 up; set ngeth1 mtu 1300 mtu 1400", "ngeth0", "up=true mtu=1400", "were not run; so with 1 more"},
		{"", "set ngeth0 inet 192.0.2.1/24; set ngeth0 inet 198.51.100.1/24 alias; set ngeth0 inet 203.0.113.1/24", "ngeth0", "203.0.113.1/24", "were not run"},
		{old, "set vlan7 inet 192.0.2.1 -alias; set vlan7 inet 192.0.2.1/25 alias", "vlan7", "[192.0.2.1/25]", "were not run"},
		{old, "set vlan7 inet 192.0.2.1 -alias", "vlan7", "[]", ""},
		{old, "set vlan7 -vlandev vlan 8 vlandev ngeth0", "vlan7", "ngeth0:8/", "were not run"},
		{old, "set vlan7 down; destroy vlan7", "vlan7", "absent", "line 1: interface vlan7 does not exist, and is taken to be destroyed already"},
		{old, "destroy vlan7; create vlan7 vlan 8 vlandev ix0", "vlan7", "ix0:8/8100 []", "were not run"},
		{old, "destroy vlan7; create vlan7 vlan 7 vlandev ix0 up", "vlan7", "ix0:7/8100 []", "were not run"},
		{old, "destroy vlan7; set ngeth5 name vlan7", "vlan7", `"" []`, ""},
		{old, "set vlan7 name retired; set ngeth5 name vlan7", "retired", "ix0:7/", "retired is taken to be"},
	} {
		lines := strings.Split(c.batch, ";")
		for cut := range lines {
			m := newModel(t)
			m.batch(c.setup)
			m.batch(strings.Join(lines[:cut], ";"))
			first := m.batch(c.batch)
			if first.err != "" || cut == 0 && (first.notes != "" || first.writes == 0) || !strings.Contains(m.show(c.look), c.has) {
				t.Errorf("%s, after %d lines of it: %+v, and %s is %s", c.batch, cut, first, c.look, m.show(c.look))
			}
			if second := m.batch(c.batch); second.err != "" || second.writes != 0 || !says(second.notes, c.notes) {
				t.Errorf("%s, run again: %+v", c.batch, second)
			}
		}
	}
}

func TestAnEditedBatchChangesOnlyWhatWasEdited(t *testing.T) {
	const batch = "create flat vlan 7 vlandev ix0 inet 192.0.2.1/24 mtu 1400; set ngeth0 name cust inet 198.51.100.1/24 description old"
	m := newModel(t)
	m.batch(batch)
	if o := m.batch(strings.NewReplacer("1400", "1300", "old", "new").Replace(batch)); o != (outcome{writes: 2}) {
		t.Errorf("%+v", o)
	}
}

func TestABatchDoesNotTakeAStrangerForItsOwn(t *testing.T) {
	for batch, want := range map[string]string{
		"create vlan7 vlan 8 vlandev ix0 up":                   "interface vlan7 already exists, with vlan 7 vlandev ix0 vlanproto 802.1q",
		"create vlan7 vlan 7 vlandev ix0 vlanproto 802.1ad":    "interface vlan7 already exists, with",
		"create ngeth0 vlan 8 vlandev ix0":                     "interface ngeth0 already exists, and it is not a vlan(4) interface",
		"create vlan8 vlan 8 vlandev ix0 name vlan7":           "vlan7 may or may not be what an earlier run made of vlan8",
		"set ngeth99 name ix0; set ix0 inet 192.0.2.1/24":      "ix0 may or may not be what an earlier run made of ngeth99",
		"set ngeth99 name vlan7; destroy vlan7":                "vlan7 may or may not be",
		"create vlan7 vlan 7 vlandev ix0; destroy vlan7":       "interface vlan7 already exists",
		"set vlan7 name gone; set ngeth99 name vlan7 mtu 1400": "gave a name of vlan7 to another interface",
		"set ngeth99 up": "interface ngeth99 does not exist",
	} {
		m := newModel(t)
		m.batch("create vlan7 vlan 7 vlandev ix0")
		if o := m.batch(batch); !strings.Contains(o.err, want) || !strings.Contains(o.err, "stopped at line 1") || o.writes != 0 {
			t.Errorf("%s: %+v", batch, o)
		}
	}
}

func TestASwapOfNamesIsTold(t *testing.T) {
	if o := newModel(t).batch("set ngeth0 name spare; set ngeth1 name ngeth0; set spare name ngeth1"); o.err != "" || !strings.Contains(o.notes, "ngeth0 and ngeth1 swap their names") {
		t.Errorf("%+v", o)
	}
}
