package oui_test

import (
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/plumbing/oui"
)

const header = "Registry,Assignment,Organization Name,Organization Address\n"

func TestTheLongestBlockNamesTheMaker(t *testing.T) {
	list := header + "MA-L,02AA00,\"Maker, Ltd\",\"1 Road\nTown\"\n\n" + header + "MA-M,02AA001,Small Maker ,x\n"
	for _, text := range []string{list, "\ufeff" + strings.ReplaceAll(list, "\n", "\r\n")} {
		makers := oui.Makers{}
		if err := makers.Add("oui.csv", strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
		for mac, want := range map[string]string{"\x02\xaa\x00\x00\x00\x01": "Maker, Ltd", "\x02\xaa\x00\x10\x00\x01": "Small Maker", "\x02\xab\x00\x00\x00\x01": "", "\x02": ""} {
			if got := makers.Of([]byte(mac)); got != want {
				t.Errorf("%x is made by %q, want %q", mac, got, want)
			}
		}
	}
}

func TestABadListIsRefusedWithItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		"": "oui.csv: it lists no maker",
		"Registry,Assignment,Organization Address\nMA-L,02AA00,Road\n": "oui.csv: line 1: this is not",
		"02AA00 A\n<html>\n":                    "oui.csv: line 2: this is not the IEEE's",
		"100000-1FFFFF (base 16) A\n":           "oui.csv: line 1: ",
		header + "MA-L,02AA00,A,x\nMA-L,02AA\n": "oui.csv: line 3: it has too few columns",
		header + "MA-L,1.00E+05,A,x\n":          `oui.csv: line 2: "1.00E+05" is not 6, 7 or 9`,
		header + "MA-L,02AA00,\"A,x\n":          "line 2",
	} {
		if err := (oui.Makers{}).Add("oui.csv", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}

func TestEveryFormGivesTheSameMakers(t *testing.T) {
	entry := func(hex, base16, name string) string {
		return hex + "   (hex)\t\t" + name + "\r\n" + base16 + "     (base 16)\t\t" + name + "\r\n\t\t\t\t123456 Road\r\n\r\n"
	}
	const title = "OUI/MA-L      Organization\r\ncompany_id    Organization\r\n\r\n"
	const rows = "MA-S,02AA00123,Small Works,x\nMA-M,02AA001,Medium Works,x\nMA-L,02AA00,Large Works,x\n"
	for form, lists := range map[string][]string{
		"csv":         {header + rows},
		"no header":   {rows},
		"spreadsheet": {strings.ReplaceAll("Makers,,,\n\n"+header+rows, ",", ";")},
		"txt": {
			title + entry("02-AA-00", "02AA00", "Large Works"), title + entry("02-AA-00", "100000-1FFFFF", "Medium Works"),
			title + entry("02-AA-00", "123000-123FFF", "Small Works"),
		},
		"nmap":          {"# makers\n02AA00123 Small Works\n02AA00 Large Works\n02AA001 Medium Works\n"},
		"wireshark":     {"02:AA:00         \tLarge       \tLarge Works\n02:AA:00:10/28\tMedium\tMedium Works\n02:AA:00:12:30:00/36\tSmall\tSmall Works\n"},
		"old wireshark": {"02:AA:00\tLarge    # Large Works\n02-AA-00-10-00-00/28\tMedium # Medium Works\n02:AA:00:12:30:00/36 Small Works\n"},
		"mixed":         {"02AA00123 Small Works\n", header + "MA-M,02AA001,Medium Works,x\n", "02-AA-00 (hex) Large Works\n"},
	} {
		makers := oui.Makers{}
		for _, list := range lists {
			if err := makers.Add(form, strings.NewReader(list)); err != nil {
				t.Fatal(err)
			}
		}
		for mac, want := range map[string]string{"\x02\xaa\x00\x22\x30\x01": "Large Works", "\x02\xaa\x00\x12\x40\x01": "Medium Works", "\x02\xaa\x00\x12\x3f\x01": "Small Works"} {
			if got := makers.Of([]byte(mac)); got != want {
				t.Errorf("%s: %x is made by %q, want %q", form, mac, got, want)
			}
		}
	}
}
