package match_test

import (
	"fmt"
	"slices"
	"strings"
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

func TestOnlyAllDigitsMakeAWholeMAC(t *testing.T) {
	for text, want := range map[string]string{
		"02:aa:00:10:01:0b": "02:aa:00:10:01:0b", "02-AA-00-10-01-0B": "02:aa:00:10:01:0b", "02aa.0010.010b": "02:aa:00:10:01:0b",
		"02aa-0010-010b": "02:aa:00:10:01:0b", "02aa00-10010b": "02:aa:00:10:01:0b", "02aa00:10010b": "02:aa:00:10:01:0b",
		"02AA0010010B": "02:aa:00:10:01:0b", "2:aa:0:10:1:b": "02:aa:00:10:01:0b", "02 aa 00 10 01 0b": "02:aa:00:10:01:0b",
		"02.aa.00.10.01.0b": "02:aa:00:10:01:0b", "02.00.00.10.01.11": "02:00:00:10:01:11", "0200.0010.0111": "02:00:00:10:01:11",
		"02:aa:00:10:01": "", "025b.0000.00zz": "", "025b.000.00000": "", "02aa0010010": "",
	} {
		k := mustParse(t, text)
		if k.MAC.Whole() != (want != "") || match.ParseMAC(text).String() != want || k.MAC.Whole() && k.Circuit != nil {
			t.Errorf("%q is %+v, want the whole MAC %q", text, k, want)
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
	for want, texts := range map[string][]string{
		"192.0.2.1": {
			"192.0.2.1", " 192.0.2.1\r\n", "::ffff:192.0.2.1", "192.0.2.1/32", "[192.0.2.1]", "(192.0.2.1)", "<192.0.2.1>", `"192.0.2.1"`,
			"'192.0.2.1'", "“192.0.2.1”", "192.0.2.1,", "192.0.2.1.", `("192.0.2.1"),`, "192.0.2[.]1", "192[.]0[.]2[.]1", "[192.0.2[.]1].",
		},
		"2001:db8::1":   {"2001:db8::1", "2001:DB8:0:0:0:0:0:1", "2001:db8::1/128", "[2001:db8::1]", "2001:db8::1.", "2001:db8[:]:1"},
		"fe80::1%ng0":   {"fe80::1%ng0", "[fe80::1%ng0],"},
		"192.0.2.8/29":  {"192.0.2.8/29", "192.0.2.9/29", "(192.0.2[.]8/29)."},
		"2001:db8::/32": {"2001:db8::/32", "'2001:db8::7/32',"},
	} {
		for _, text := range texts {
			k := mustParse(t, text)
			got := k.Address.WithZone(k.Zone).String()
			if k.Prefix.IsValid() {
				got = k.Prefix.String()
			}
			if got != want || k.Circuit != nil || k.MAC != "" || k.Address.IsValid() == k.Prefix.IsValid() {
				t.Errorf("%q is %+v, want only %s", text, k, want)
			}
		}
	}
}

// As a name, each of these would find nobody, and that would be taken for an answer.
func TestAKeyThatIsAlmostAnAddressIsRefusedByName(t *testing.T) {
	for _, text := range []string{
		"192.0.2.300", "192.0.2.01", "192.000.002.001", "192.0.2.1:443", "192.0.2.1.5", "192.0.2.1/33", "192.0.2.1/255.255.255.0", "192.0.2.*",
		"192.0.2.x", "192.0.2.l", "192,0,2,1", "192.0..1", "192.0.2.1-9", "[192.0.2.300]", "192.0.2[.]300", "192. 0. 2. 1",
		"2001:db8:::1", "2001:db8::1::2", "2001:db8::g", "2001:db8:0:0:0:0:1", "2001:db8::/129", "[2001:db8::1]:443",
	} {
		if k, err := match.Parse(text); err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("%q is read as %+v: %v", text, k, err)
		}
	}
	if _, err := match.Parse(" "); err == nil {
		t.Error("an empty key is accepted")
	}
}

func TestANameIsKeptAsItIsWritten(t *testing.T) {
	for _, text := range []string{"acct-1001", "ann@example.net", "lagg0.300.10", "ix0.1.2.3", "Example Ltd.", "(spare)", `=a,"b"`, "[1a]", "cafe"} {
		if k := mustParse(t, text); k.Text != text || k.IsIP() || k.MAC.Whole() || k.Circuit != nil {
			t.Errorf("%q is %+v", text, k)
		}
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
