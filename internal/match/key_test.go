package match_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

func mustParse(t *testing.T, text string) match.Key {
	t.Helper()
	k, err := match.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func TestEverySpellingOfAMAC(t *testing.T) {
	mac := parse.MAC{0x02, 0xaa, 0x00, 0x10, 0x01, 0x0b}
	pasted := fmt.Sprintf(" % x\n", []byte(mac))
	for text, fits := range map[string]bool{
		"02:aa:00:10:01:0b": true, "02-AA-00-10-01-0B": true, "02aa.0010.010b": true, "02aa-0010-010b": true, "02aa00-10010b": true,
		"02AA0010010B": true, "2:aa:0:10:1:b": true, pasted: true,
		"01:0b": true, ":01:0b": true, "010b": true, "0010b": true, "0010.010b": true, "02:aa:00": true, "aa:00": true,
		"02:aa:00:10:01:0c": false, "0b": false, "a001": false, "acct": false, "02aa0010010b0b": false,
		// These are circuits, which a slip of the finger must not turn into somebody's MAC.
		"10.1": false, "1001.10": false,
	} {
		if k := mustParse(t, text); k.MAC.In(mac) != fits {
			t.Errorf("%q is read as %q, and fitting is %v", text, k.MAC, !fits)
		}
	}
}

func TestCircuits(t *testing.T) {
	circuit := ngbridge.Circuit{Trunk: "ix0", Tags: []uint16{100, 12}}
	for text, want := range map[string]string{
		"ix0:100.12": "is", "100.12": "is", ":100.12": "is", "ix0:100": "holds", "100": "holds", "ix0:": "holds",
		"ix1:100.12": "", "12": "", "100.120": "", "100.12.1": "", "ix0": "", "100.4096": "", "0100.12": "",
	} {
		got := ""
		if c := mustParse(t, text).Circuit; c.Is(circuit) {
			got = "is"
		} else if c.Holds(circuit) {
			got = "holds"
		}
		if got != want {
			t.Errorf("%q: %q, want %q", text, got, want)
		}
	}
}

func TestAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"192.0.2.1": "192.0.2.1  invalid Prefix", "::ffff:192.0.2.1": "192.0.2.1  invalid Prefix", "192.0.2.1/32": "192.0.2.1  invalid Prefix",
		"fe80::1%ng0": "fe80::1 ng0 invalid Prefix", "192.0.2.9/29": "invalid IP  192.0.2.8/29", "192.0.2.300": "invalid IP  invalid Prefix",
	} {
		if k := mustParse(t, text); fmt.Sprint(k.Address, " ", k.Zone, " ", k.Prefix) != want || k.Circuit != nil || k.MAC != "" {
			t.Errorf("%q is %+v", text, k)
		}
	}
	if _, err := match.Parse(" "); err == nil {
		t.Error("an empty key is accepted")
	}
}

func TestWords(t *testing.T) {
	words := slices.Collect(match.Words(`Block 4, flat "12" user=ann@example.net acct-7.`))
	for _, word := range []string{"Block", "4", "12", "ann@example.net", "acct-7", "user=ann@example.net"} {
		if !slices.Contains(words, word) {
			t.Errorf("%q is not among %q", word, words)
		}
	}
	for _, part := range []string{"ann", "acct", "7", ""} {
		if slices.Contains(words, part) {
			t.Errorf("%q is taken for a word", part)
		}
	}
	if match.MACOf("491701234567") != nil || match.MACOf("100.100.100.100") != nil || match.MACOf("02:aa:00:10:01:0b").String() != "02:aa:00:10:01:0b" {
		t.Error("MACs are not told from numbers")
	}
}
