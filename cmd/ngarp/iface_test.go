package main

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

// The expected bytes are written out from FreeBSD's structs, for a 64-bit host.
func TestChangesAreEncodedAsTheKernelExpects(t *testing.T) {
	name := func(text string) string { return fmt.Sprintf("%-32x", text) }
	const sin = "1002 0000 %s 0000000000000000"
	for command, want := range map[string][]string{
		"set ngeth0 down mtu 1492":             {"80206910" + name("ngeth0") + "4288", "80206934" + name("ngeth0") + "d405"},
		"set ngeth0 name x description hi":     {"80206928" + name("ngeth0") + "|78", "80206929" + name("x") + "03|6869"},
		"set ngeth0 inet6 ifdisabled":          {"c048696d" + name("ngeth0") + strings.Repeat("00", 20) + "29"},
		"create vlan9 vlan 410 vlandev ngeth0": {"c020697c" + name("vlan9") + "|" + name("ngeth0") + "9a01 0081"},
		"set ngeth0 inet 192.0.2.1/25": {
			"80206919" + name("ngeth0") + fmt.Sprintf(sin, "64400001"),
			"8044692b" + name("ngeth0") + fmt.Sprintf(sin, "c0000201") + strings.Repeat("00", 16) + fmt.Sprintf(sin, "ffffff80"),
		},
	} {
		fake := edgeKernel(t)
		if got := runOn(fake, nil, append([]string{"iface"}, strings.Fields(command)...)...); got != (result{}) {
			t.Errorf("%s: %+v", command, got)
		}
		var got []string
		for _, c := range fake.Changes {
			got = append(got, strings.TrimSuffix(fmt.Sprintf("%x%x|%x", c.Request, bytes.TrimRight(c.Arg, "\x00"), bytes.TrimRight(c.Data, "\x00")), "|"))
		}
		for i := range want {
			want[i] = tidyHex(want[i])
		}
		recorded.Same(t, got, want)
	}
}

// tidyHex fills padded names with zeros, drops spaces, and drops trailing zero bytes.
func tidyHex(text string) string {
	parts := strings.Split(text, "|")
	for i, part := range parts {
		part = strings.ReplaceAll(strings.ReplaceAll(part, "  ", "00"), " ", "")
		for strings.HasSuffix(part, "00") {
			part = part[:len(part)-2]
		}
		parts[i] = part
	}
	return strings.Join(parts, "|")
}

func TestBatchAgainstAKernel(t *testing.T) {
	const batch = "set ngeth0 mtu 1400\nset foo up\nset ngeth2 mtu 1400\n"
	for _, c := range []struct {
		flag, text, stderr string
		changes            int
		refusal            error
	}{
		{"--", batch, "ngarp: stdin: line 2: interface foo does not exist\nngarp: stdin: stopped at line 2; 1 of 3 commands were done\n", 1, nil},
		{"--keep-going", batch, "ngarp: stdin: line 2: interface foo does not exist\nngarp: stdin: 2 of 3 commands were done, and 1 failed\n", 2, nil},
		{"--keep-going", batch, "ngarp: stdin: line 1: root is needed to change an interface\nngarp: stdin: stopped at line 1; 0 of 3 commands were done\n", 0, kernel.EPERM},
		{"--keep-going", batch + "set ngeth0 mtu\n", "ngarp: stdin: line 4: mtu needs a value\nngarp: stdin: 1 of 4 commands cannot be read; nothing was changed\n", 0, nil},
	} {
		fake := edgeKernel(t)
		fake.Before = func(call string) error { return map[string]error{"change": c.refusal}[call] }
		if got := runOn(fake, []byte(c.text), "iface", "batch", c.flag, "-"); got != (result{"", c.stderr, 2}) || len(fake.Changes) != c.changes {
			t.Errorf("%s: %+v, after %d changes", c.flag, got, len(fake.Changes))
		}
	}
}
