package iface_test

import (
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/command/iface"
)

func TestParse(t *testing.T) {
	for line, want := range map[string]string{
		"set a inet 192.0.2.1/24 mtu 1400 fib 1 vlan 5 up vlandev b": "set a fib 1 vlan 5 vlandev b inet 192.0.2.1/24 mtu 1400 up",
		"set a inet 192.0.2.1 -alias fib 1":                          "set a inet 192.0.2.1 -alias fib 1",
		"set a vlan 5 -vlandev vlandev b vlan 6 vlanproto QinQ":      "set a vlan 5 -vlandev vlan 6 vlandev b vlanproto 802.1ad",
		"set a lladdr 2-0-5E-10-0-30":                                "set a ether 02:00:5e:10:00:30",
		"set a inet6 -ifdisabled auto_linklocal -tso":                "set a inet6 -ifdisabled inet6 auto_linklocal -tso",
		"set a ether 0200.5e10.0030":                                 "set a ether 02:00:5e:10:00:30",
		"create longtrunk10:100.12":                                  `the interface name "longtrunk10:100.12" is too long: it has 18 bytes, and the most is 15`,
		"create b.5 vlan 5":                                          "create b.5 vlan 5",
		"destroy --circuit a":                                        "destroy a --circuit",

		"set a netmask 0xffffff00 up 192.0.2.1":            "set a up inet 192.0.2.1/24",
		"set a inet mtu 1400 192.0.2.1/24 up alias":        "set a mtu 1400 inet 192.0.2.1/24 alias up",
		"set a alias broadcast 192.0.2.9 192.0.2.1/24":     "set a inet 192.0.2.1/24 192.0.2.9 alias",
		"set a 192.0.2.1/32 up 192.0.2.2":                  "set a inet 192.0.2.1/32 192.0.2.2 up",
		"set a 192.0.2.1 mtu 1400 -alias fib 1":            "set a inet 192.0.2.1 -alias mtu 1400 fib 1",
		"set a inet6 2001:db8::1 -ifdisabled prefixlen 48": "set a inet6 2001:db8::1/48 alias inet6 -ifdisabled",
		"set a inet6 prefixlen 48 no_dad 2001:db8::1":      "set a inet6 no_dad inet6 2001:db8::1/48 alias",
		"set a 192.0.2.1/24 up alias 192.0.2.2/32":         "set a inet 192.0.2.1/24 up inet 192.0.2.2/32 alias",
		"set a 192.0.2.1/24 up -alias 192.0.2.2":           "set a inet 192.0.2.1/24 up inet 192.0.2.2 -alias",
		"set a inet up":                                    "set a up",

		"set a up netmask 0xffffff00":        "netmask needs an address",
		"set a 192.0.2.1/24 alias up delete": "alias and delete contradict each other",
		"create b.5 vlan 6":                  "vlan and vlandev must both be given",
		"create vlan5 vlanproto 802.1ad":     "vlan and vlandev must both be given",
		"set a vlanproto 802.1x":             `vlanproto takes 802.1q or 802.1ad, not "802.1x"`,
		"set a ether random":                 `ether takes a MAC such as 02:00:5e:10:00:01, not "random"`,
		"set a ether 1:2:3:4:5:6:7":          `ether takes a MAC such as 02:00:5e:10:00:01, not "1:2:3:4:5:6:7"`,
		"set a fib -1":                       `fib takes a number from 0 to 65535, not "-1"`,
		"destroy --circuit":                  "destroy needs an interface name",
	} {
		c, err := iface.Parse(strings.Fields(line))
		got := c.String()
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s: %s", line, got)
		}
	}
}
