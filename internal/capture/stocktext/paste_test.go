package stocktext_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/capture/stocktext"
)

func TestFiltersBehindAnyPrompt(t *testing.T) {
	for _, prompt := range []string{"", "# ", "north#", "north% sudo ", "sudo /usr/sbin/", "[12:00] north /var/log (main) ❯ ", "Here is the output of "} {
		for _, filter := range []string{"| head", "|tail -5", "|& cut -c1-80", "| awk '$6 > 1'", "| sed 1d", "| more +9", "| sort -u -k4,4", "| more | fgrep x"} {
			if text := read(t, prompt+"arp -an "+filter+"\n"+arpLine); text.Sections[stocktext.ARP].Narrowed == "" {
				t.Errorf("%sarp -an %s is taken for the whole table", prompt, filter)
			}
		}
	}
	if text := read(t, "# (arp -an; ndp -an) | head\n"+arpLine); text.Sections[stocktext.ARP].Narrowed == "" {
		t.Error("a filter on a group of commands is overlooked")
	}
}

func TestAPagerThatWasLeft(t *testing.T) {
	for text, line := range map[string]int{arpLine + "--More--(9%)\n# ": 2, arpLine + "--More--\n" + arpNext: 0, arpLine + "(END)\n": 0} {
		if got := read(t, text).Sections[stocktext.ARP].PagedAt; got != line {
			t.Errorf("%q: line %d, want %d", text, got, line)
		}
	}
}

func TestTwoRouters(t *testing.T) {
	for _, form := range []string{"HOST# ", "HOST#", "HOST% ", "HOST> ", "[HOST]$ ", "HOST:/root # ", "HOST ~ $ ", "[root@HOST ~]# ", "me@desk$ ssh -t root@HOST ", "# jexec HOST ", "$ ssh HOST -p 22 ", "$ ssh -p 22 HOST sudo -u root "} {
		of := func(host string) string { return strings.Replace(form, "HOST", host, 1) + "arp -an\n" }
		if _, err := stocktext.Read([]byte(of("north") + arpLine + of("south") + arpNext)); err == nil || !strings.Contains(err.Error(), `"north" and "south"`) {
			t.Errorf("%s: %v", form, err)
		}
	}
	for _, prompt := range []string{"# ", "bash-5.2# ", "root# ", "/root # ", "(venv) $ ", "$ ssh -p 22 north sudo -u root ", "root@north.example.net:~ # "} {
		if text := read(t, "north# arp -an\n"+arpLine+prompt+"arp -an\n"+arpNext); text.Sections[stocktext.ARP].RestartedAt != 4 {
			t.Errorf("%s: %+v", prompt, text.Sections[stocktext.ARP])
		}
	}
	_, err := stocktext.Read([]byte(heading + "\tether 02:00:5e:00:53:01\n" + heading + "\tether 02:00:5e:00:53:02\n"))
	if err == nil || !strings.Contains(err.Error(), `line 4: interface "igb0" has two MACs`) {
		t.Errorf("no prompts: %v", err)
	}
}

func TestMaskedValues(t *testing.T) {
	for address, masked := range map[string]bool{
		"x.x.x.x": true, "192.0.2.XXX": true, "192.0.*.*": true, "192.0.2.###": true, "a.b.c.d": true, "[redacted]": true, "<WAN IP>": true, "█████": true,
		"192.0.2.300": false, "192.0.2": false,
	} {
		for table, text := range map[stocktext.Table]string{
			stocktext.ARP:      strings.Replace(arpLine, "192.0.2.1", address, 1),
			stocktext.Ifconfig: heading + "\tinet " + address + " netmask 0xffffff00\n",
		} {
			if got := read(t, text).Sections[table].Unread; got.Count != 1 || got.Masked != masked {
				t.Errorf("%q: %+v", text, got)
			}
		}
	}
}

func TestSectionsOfSeveralLines(t *testing.T) {
	for _, section := range []string{
		"\tplugged: QSFP28 100G (LC)\n\tClass: 1\n\tRX: 0.30 mW (-5.23 dBm)\n\n\tSFF8472 DUMP (0xA0 0..127 range):\n\t03 04 07 10 00 00\n",
		"\tlagg statistics:\n\t\tactive ports: 2\n\t\tsomething new: 0\n",
		"\tsyncpeer: 224.0.0.240\n\tmaxupd: 128 defer: off\n",
	} {
		if text := read(t, heading+section+"\tfib: 3\n"+arpLine); unread(text)+text.Stray.Count > 0 || text.Interfaces[0].FIB != 3 || text.Len(stocktext.ARP) != 1 {
			t.Errorf("%q: %+v", section, text.Sections)
		}
	}
}

func TestNegativeLifetimes(t *testing.T) {
	for text, want := range map[string]string{
		strings.Replace(arpLine, "1187", "-1798187722", 1): "permanent",
		strings.Replace(arpLine, "1187", "-3", 1):          "-3",
		`{"arp": {"arp-cache": [{"ip-address":"192.0.2.1","mac-address":"02:00:5e:10:00:01","interface":"igb0","expires":-1798187722}]}}`: "permanent",
	} {
		if got := entries(read(t, text)); !slices.Equal(got, []string{"192.0.2.1|02:00:5e:10:00:01|igb0|" + want + "|0"}) {
			t.Errorf("%s: %q", text, got)
		}
	}
}

func TestTooManyHooksAreRefusedBeforeAnyIsRead(t *testing.T) {
	text := "Name: a Type: vlan ID: 00000001 Num hooks: 4300000\nLocal hook Peer name Peer type Peer ID Peer hook\n" + strings.Repeat("x\n", 4300000)
	if _, err := stocktext.Read([]byte(text)); err == nil || !strings.Contains(err.Error(), "line 1: the text has more than 4194304 hooks") {
		t.Error(err)
	}
}
