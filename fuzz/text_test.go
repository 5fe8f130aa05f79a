package fuzz

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/capture/stocktext"
	"github.com/ngarp/ngarp/internal/command/stock"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// printed returns what ngarp's own arp or ndp prints for a source, if it has that table.
func printed(src source.Source, program stock.Program, args string) (text []byte, ok bool) {
	var out bytes.Buffer
	request := stock.Parse(program, strings.Fields(args))
	_, err := request.Run(context.Background(), router.FromSource(src), stock.Names{}, stock.Console{Stdout: &out, Stderr: io.Discard})
	return out.Bytes(), err == nil
}

// checkPrintsBack checks that what arp or ndp prints is read as the same table again.
func checkPrintsBack(t failer, src source.Source, program stock.Program, args string) {
	t.Helper()
	first, ok := printed(src, program, args)
	if !ok || len(first) == 0 {
		return
	}
	again := new(capture.Recording)
	must(t, again.AddBytes("printed", first))
	if second, _ := printed(again, program, args); !bytes.Equal(first, second) {
		t.Fatalf("%s %s printed\n%s\nwhich reads back as\n%s", program, args, first, second)
	}
}

// fuzzText fuzzes the reader of the stock tools' text from some recorded files.
func fuzzText(f *testing.F, files ...string) {
	seed(f, files...)
	f.Fuzz(func(t *testing.T, data []byte) {
		inProportion(t, len(data), 200, func() {
			text, err := stocktext.Read(data)
			if err != nil {
				return
			}
			lines, counted := bytes.Count(data, []byte("\n"))+1, text.Stray.Count
			for _, section := range text.Sections {
				counted += section.Unread.Count
				if section.Unread.Number > lines {
					t.Fatalf("%+v is not among the %d lines", section.Unread, lines)
				}
			}
			if entries := text.Len(stocktext.ARP) + text.Len(stocktext.NDP); !bytes.Contains(data, []byte("{")) && counted+entries > lines {
				t.Fatalf("%d lines gave %d entries and %d complaints", lines, entries, counted)
			}
		})
		checkCommands(t, data)
	})
}

func FuzzArpText(f *testing.F) { fuzzText(f, "arp-an.txt") }

func FuzzNdpText(f *testing.F) { fuzzText(f, "ndp-an.txt") }

func FuzzLibxoJSON(f *testing.F) { fuzzText(f, "arp-an.json", "ndp-an.json") }

func FuzzIfconfigText(f *testing.F) {
	f.Add(slices.Concat(recorded.File(f, "isp", "bridge0-addr.txt"), recorded.File(f, "isp", "ifconfig-a.txt")))
	fuzzText(f, "ifconfig-a.txt")
}

func FuzzTerminalLog(f *testing.F) {
	var log []byte
	for _, step := range [][2]string{{"arp -an | head", "arp-an.txt"}, {"ndp -an", "ndp-an.txt"}, {"ifconfig", "ifconfig-a.txt"}, {"ngctl list -l", "ngctl-list-l.txt"}} {
		log = fmt.Appendf(log, "> \x1b[1mroot@edge1:~ #\x1b[0m %s\r\n%.400s\n", step[0], recorded.File(f, "edge", step[1]))
	}
	f.Add(log)
	fuzzText(f)
}

func TestWhatArpAndNdpPrintIsReadBack(t *testing.T) {
	names := rapid.StringMatching(`[a-zR?(\[=][a-z0-9.,"%\]) -]{0,12}[a-z0-9\]]`)
	rapid.Check(t, func(t *rapid.T) {
		model := synth.QinQ(2, 2)
		for i, name := range rapid.SliceOfNDistinct(names, 2, 2, rapid.ID).Draw(t, "names") {
			model.Interfaces[len(model.Interfaces)-1-i].Name = []byte(name)
		}
		for i := range rapid.IntRange(1, 20).Draw(t, "entries") {
			ip := netip.MustParseAddr(fmt.Sprintf(rapid.SampledFrom([]string{"192.0.2.%d", "2001:db8::%d", "fe80::%d"}).Draw(t, "address"), i+1))
			ifc := model.Interfaces[len(model.Interfaces)-rapid.IntRange(1, 3).Draw(t, "interface")]
			n := model.Learn(ifc, ip, rapid.OneOf(rapid.Just[[]byte](nil), rapid.SliceOfN(rapid.Byte(), 6, 6)).Draw(t, "mac"))
			n.Flags |= rapid.SampledFrom([]parse.RouteFlags{0, parse.RouteAnnounce, parse.RouteGateway}).Draw(t, "flags")
			n.State = parse.NDState(rapid.IntRange(1, 4).Draw(t, "state"))
			n.Expire = rapid.OneOf(rapid.Just[int64](0), rapid.Int64Range(n.Expire-2000, n.Expire+2000)).Draw(t, "expiry")
		}
		for _, program := range []stock.Program{stock.ARP, stock.NDP} {
			for _, args := range []string{"-an", "-an --libxo json", "-an --libxo json,pretty"} {
				checkPrintsBack(t, recordingOf(t, model), program, args)
			}
		}
	})
}
