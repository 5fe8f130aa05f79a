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
		makers, err := oui.Read("oui.csv", strings.NewReader(text))
		if err != nil {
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
		"":                                      "oui.csv: line 1: this is not the IEEE's",
		"00-00-0C   (hex)\t\tMaker\n":           "oui.csv: line 1: this is not the IEEE's",
		header + "MA-L,02AA00,A,x\nMA-L,02AA\n": "oui.csv: line 3: it has too few columns",
		header + "MA-L,1.00E+05,A,x\n":          `oui.csv: line 2: "1.00E+05" is not 6, 7 or 9`,
		header + "MA-L,02AA00,\"A,x\n":          "line 2",
	} {
		if _, err := oui.Read("oui.csv", strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %s", text, err, want)
		}
	}
}
