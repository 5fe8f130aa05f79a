package parse_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

func first(t *testing.T, dump []byte) *parse.Scanner {
	t.Helper()
	s := parse.NewScanner(dump, parse.Auto)
	if !s.Next() {
		t.Fatalf("no message: %v", s.Err())
	}
	return &s
}

func count(dump []byte, abi parse.ABI) (n int, err error) {
	s := parse.NewScanner(dump, abi)
	for s.Next() {
		n++
	}
	return n, s.Err()
}

func patched(msg []byte, at int, values ...byte) []byte {
	msg = bytes.Clone(msg)
	copy(msg[at:], values)
	return msg
}

func TestEveryRecordingDecodesWithItsOwnABIOnly(t *testing.T) {
	for _, name := range recorded.Names(t, "edge") {
		right, wrong := parse.LP64, parse.ILP32
		if strings.HasSuffix(name, "i386") {
			right, wrong = wrong, right
		}
		for _, file := range []string{"arp.bin", "ndp.bin", "iflist.bin", "iflistl.bin", "routes.bin"} {
			dump := recorded.File(t, name, file)
			if n, err := count(dump, parse.Auto); err != nil || n < 10 || first(t, dump).ABI() != right {
				t.Errorf("%s/%s: %d records as %v: %v", name, file, n, parse.Detect(dump), err)
			}
			if _, err := count(dump, wrong); !errors.Is(err, parse.ErrWrongABI) {
				t.Errorf("%s/%s forced to %v: %v", name, file, wrong, err)
			}
		}
	}
}

// ifconfigView reduces ifconfig -a to the lines that an interface list can give.
func ifconfigView(text []byte) (lines []string) {
	for line := range strings.Lines(string(text)) {
		switch words := strings.Fields(line); {
		case line[0] != '\t':
			lines = append(lines, words[0]+" mtu "+words[5])
		case words[0] == "ether":
			lines = append(lines, words[1])
		case words[0] == "inet" && words[2] == "-->":
			lines = append(lines, words[1]+" "+words[5]+" "+words[3])
		case words[0] == "inet":
			lines = append(lines, words[1]+" "+words[3])
		case words[0] == "inet6":
			ip, _, _ := strings.Cut(words[1], "%")
			lines = append(lines, ip+"/"+words[3])
		}
	}
	slices.Sort(lines)
	return lines
}

func TestInterfaceListsEqualIfconfig(t *testing.T) {
	for _, name := range recorded.Names(t, "edge") {
		for _, file := range []string{"iflist.bin", "iflistl.bin"} {
			var got []string
			var ifc parse.Interface
			for s := parse.NewScanner(recorded.File(t, name, file), parse.Auto); s.Next(); {
				switch a := s.Address(); {
				case s.Kind() == parse.KindInterface:
					ifc = s.Interface()
					got = append(got, fmt.Sprintf("%s: mtu %d", ifc.Name, ifc.MTU))
					if len(ifc.MAC) > 0 {
						got = append(got, ifc.MAC.String())
					}
					if s.Extended() != (file == "iflistl.bin") || string(ifc.Name) == "ngeth10" && ifc.Up() || string(ifc.Name) == "lo0" && !ifc.Up() {
						t.Errorf("%s/%s: %s has the wrong header or state", name, file, ifc.Name)
					}
				case a.Prefix.Addr().Is6():
					got = append(got, a.Prefix.String())
				case ifc.Flags&parse.InterfacePointToPoint != 0:
					got = append(got, fmt.Sprintf("%v %#x %v", a.Prefix.Addr(), ^uint32(0)<<(32-a.Prefix.Bits()), a.Peer))
				default:
					got = append(got, fmt.Sprintf("%v %#x", a.Prefix.Addr(), ^uint32(0)<<(32-a.Prefix.Bits())))
				}
			}
			slices.Sort(got)
			recorded.Same(t, got, ifconfigView(recorded.File(t, name, "ifconfig-a.txt")))
		}
	}
}

func TestRoutesEqualNetstat(t *testing.T) {
	for _, name := range recorded.Names(t, "edge") {
		var got, want []string
		for s := parse.NewScanner(recorded.File(t, name, "routes.bin"), parse.Auto); s.Next(); {
			got = append(got, strings.TrimSuffix(strings.TrimSuffix(s.Route().Prefix.String(), "/32"), "/128"))
		}
		for line := range strings.Lines(string(recorded.File(t, name, "netstat-rnW.txt"))) {
			if words := strings.Fields(line); len(words) >= 6 && words[0] != "Destination" {
				ip, zone, _ := strings.Cut(words[0], "%")
				if _, length, ok := strings.Cut(zone, "/"); ok {
					ip += "/" + length
				}
				want = append(want, strings.TrimSuffix(ip, "/32"))
			}
		}
		recorded.Same(t, got, want)
	}
}

func TestEventsAndGroups(t *testing.T) {
	var got []string
	for s := parse.NewScanner(recorded.File(t, "edge-after", "events.bin"), parse.Auto); s.Next(); {
		if a := s.Announcement(); s.Kind() == parse.KindAnnouncement {
			got = append(got, fmt.Sprintf("%s %d %v", a.Name, a.Index, a.Departed))
		}
	}
	recorded.Same(t, got, []string{"ngeth7 12 true", "ngeth7 12 false", "ng0 18 true", "ngeth9 14 true", "uplink 14 false"})
}

var (
	arpRecord = synth.AMD64.AppendNeighbor(nil, parse.Neighbor{IP: netip.MustParseAddr("192.0.2.1"), MAC: parse.MAC{2, 0, 0, 0, 0, 1}, Index: 7, Flags: 0x405})
	ndpRecord = synth.AMD64.AppendNeighbor(nil, parse.Neighbor{IP: netip.MustParseAddr("2001:db8::1"), Index: 7, Flags: 0x405})
	ifRecord  = synth.AMD64.AppendInterface(nil, parse.Interface{Name: []byte("ix0"), Index: 7}, parse.Counters{}, synth.Undecoded{})
	ifaRecord = synth.AMD64.AppendAddress(nil, parse.Address{Prefix: netip.MustParsePrefix("192.0.2.1/24"), Index: 7}, 0, false)
)

func TestDamageIsReportedAfterTheWholeRecords(t *testing.T) {
	for want, damaged := range map[string][]byte{
		"it needs 4 bytes, 3 are left":       arpRecord[:3],
		"it needs 224 bytes, 223 are left":   arpRecord[:223],
		"version 4":                          patched(arpRecord, 2, 4),
		"less than 4":                        patched(arpRecord, 0, 0),
		"bytes are left after":               patched(slices.Concat(arpRecord, arpRecord), 0, 0xc0, 1),
		"RTM_GET of 100 bytes: it is short":  patched(arpRecord, 0, 100),
		"unknown addresses":                  patched(arpRecord, 13, 1),
		"runs past its end":                  patched(arpRecord, 168, 57),
		"too short for its family":           patched(ndpRecord, 152, 23),
		"no destination":                     patched(arpRecord, 153, 0),
		"needs an IP address":                patched(arpRecord, 169, 2),
		"GET of 224 bytes: its two interfac": patched(arpRecord, 4, 8),
		"IFINFO of 224 bytes: its two inter": patched(ifRecord, 12, 8),
		"IFINFO of 50 bytes":                 patched(ifRecord, 0, 50),
		"IFINFO of 200 bytes":                patched(ifRecord, 0, 200),
		"no known size":                      patched(ifRecord, 22, 100),
		"if_data has no":                     patched(ifRecord, 23, 101),
		"name is not a link address":         patched(ifRecord, 169, 2),
		"NEWADDR of 16 bytes":                patched(ifaRecord, 0, 16),
		"it has no address":                  patched(ifaRecord, 37, 0),
		"an announcement has 24":             patched(arpRecord, 3, 17),
	} {
		n, err := count(slices.Concat(arpRecord, damaged), parse.Auto)
		if fault, _ := errors.AsType[*parse.Error](err); n != 1 || fault == nil || fault.Offset != 224 || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q after 1 record, got %d and %v", want, n, err)
		}
	}
}

func TestAMessageIsReadAlikeAloneAndAfterItsLike(t *testing.T) {
	for _, record := range [][]byte{arpRecord, ndpRecord, ifRecord} {
		for at := range record {
			for _, value := range []byte{0, 1, 20, 24, 0x7f, 0xff} {
				changed := patched(record, at, value)
				alone, after := parse.NewScanner(changed, parse.LP64), parse.NewScanner(slices.Concat(record, changed), parse.LP64)
				after.Next()
				got := fmt.Sprint(after.Next(), after.Kind(), after.Neighbor(), after.Interface(), after.Counters())
				if want := fmt.Sprint(alone.Next(), alone.Kind(), alone.Neighbor(), alone.Interface(), alone.Counters()); got != want {
					t.Fatalf("with %d at offset %d: got %s, want %s", value, at, got, want)
				}
			}
		}
	}
}

func TestEverySockaddrLengthIsDecodedOrRefused(t *testing.T) {
	const everySlot = 0xff
	for _, family := range []byte{0, 2, 18, 28} {
		for slot := range 8 {
			for length := range 256 {
				msg := patched(ndpRecord[:152], 8, 1, 0, 0, 0, everySlot)
				for each := range 8 {
					address := ndpRecord[152:184]
					if each == slot {
						address = patched(bytes.Repeat([]byte{3}, max(8, (length+7)&^7)), 0, byte(length), family)
					}
					msg = append(msg, address...)
				}
				s := parse.NewScanner(patched(msg, 0, byte(len(msg)), byte(len(msg)>>8)), parse.LP64)
				least := map[byte]int{0: 2, 2: 8, 18: 14, 28: 24}[family]
				want := slot == 2 || slot == 3 || length == 0 || length >= least
				if slot == 0 {
					want = length >= least && family != 0
				}
				if s.Next() != want || want && (s.Route().Flags != 1 || len(s.AppendFields(nil)) < 11) {
					t.Fatalf("family %d, slot %d, length %d: accepted should be %v: %v", family, slot, length, want, s.Err())
				}
			}
		}
	}
}

func TestWhatKernelsMayVary(t *testing.T) {
	for name, dump := range map[string][]byte{
		"a length without the last padding": patched(arpRecord[:222], 0, 222),
		"padding that is not zero":          patched(arpRecord, 222, 0xaa, 0xbb),
		"an unknown type before it":         slices.Concat([]byte{6, 0, 5, 99, 1, 2}, arpRecord),
	} {
		s := first(t, dump)
		if s.Kind() == parse.KindUnknown && s.Type().String() == "type 99" && s.AppendFields(nil) == nil {
			s.Next()
		}
		if n := s.Neighbor(); n.IP.String() != "192.0.2.1" || n.MAC.String() != "02:00:00:00:00:01" || s.Next() || s.Err() != nil || s.Type() != 0 {
			t.Errorf("%s: %+v, %v", name, n, s.Err())
		}
	}
	if holes := first(t, patched(ifaRecord, 25, 0xf0)).Address().Prefix; holes.IsValid() || holes.Addr().String() != "192.0.2.1" {
		t.Errorf("a mask with holes gave %v", holes)
	}
}

func TestEveryIfDataLayout(t *testing.T) {
	want := parse.Interface{Name: []byte("ix0"), MAC: parse.MAC{}, Index: 9, Type: parse.IfVLAN, MTU: 9000, Epoch: 77, Baudrate: 1e9, Flags: 3, HeaderLen: 18, LinkState: parse.LinkDown}
	counters := parse.Counters{InPackets: 1, InErrors: 2, OutPackets: 3, OutErrors: 4, Collisions: 5, InBytes: 6, OutBytes: 7, InMulticasts: 8, OutMulticasts: 9, InDrops: 10}
	for i, layout := range synth.Layouts {
		record := layout.AppendInterface(nil, want, counters, synth.Undecoded{})
		if headerSize := []int{168, 168, 168, 168, 100, 112, 96}[i]; len(record) != headerSize+56 {
			t.Errorf("%s: if_msghdr has %d bytes, want %d", layout.Name, len(record)-56, headerSize)
		}
		if s := first(t, record); fmt.Sprint(s.Interface()) != fmt.Sprint(want) || s.Counters() != counters {
			t.Errorf("%s: %+v %+v", layout.Name, s.Interface(), s.Counters())
		}
		if got, ok := parse.DecodeIfMIB(layout.IfMIB(want)); !ok || string(got.Name) != "ix0" || got.Epoch != 77 || got.Flags != 3 {
			t.Errorf("%s: ifmibdata is %+v", layout.Name, got)
		}
	}
	scaled := patched(synth.OldAMD64.AppendInterface(nil, want, counters, synth.Undecoded{}), 22, 2)
	if rate := first(t, scaled).Interface().Baudrate; rate != 100e9 {
		t.Errorf("FreeBSD 10's scaled rate is %d", rate)
	}
	if _, ok := parse.DecodeIfMIB(make([]byte, 208)); ok {
		t.Error("zeros passed for ifmibdata")
	}
	if link, ok := parse.DecodeLinkAddress(ifRecord[168:]); !ok || string(link.Name) != "ix0" || link.Index != 7 {
		t.Errorf("%+v", link)
	}
	if _, ok := parse.DecodeLinkAddress(ifRecord[168:200]); ok {
		t.Error("a cut link address passed")
	}
}

func TestARecordOfAnotherKindIsZero(t *testing.T) {
	s := first(t, []byte{4, 0, 5, 99})
	got := fmt.Sprint(s.Neighbor(), s.Route(), s.Interface(), s.Counters(), s.Address(), s.Announcement(), s.Kind(), s.ABI())
	want := fmt.Sprint(parse.Neighbor{}, parse.Route{}, parse.Interface{}, parse.Counters{}, parse.Address{}, parse.Announcement{}, parse.Kind(200), parse.Auto)
	if got != want {
		t.Errorf("got %s", got)
	}
}

func fieldText(fields []parse.Field) string {
	var words []string
	for _, f := range fields {
		words = append(words, fmt.Sprintf("%s@%d=%s", f.Name, f.Offset, f.Value))
	}
	return strings.Join(words, " ")
}

func TestFields(t *testing.T) {
	events := recorded.File(t, "edge-after", "events.bin")
	for want, msg := range map[string][]byte{
		"index@4=7 flags@8=UP,HOST,LLINFO expire@64=0 dst@152=192.0.2.1 gateway@168=link#7/02:00:00:00:00:01":          arpRecord,
		"index@4=7 flags@8=UP,HOST,LLINFO expire@64=0 probes@112=0 state@120=0 dst@152=2001:db8::1 gateway@184=link#7": ndpRecord,
		"flags@8=0x80000000 index@12=7 iftype@16=0 link_state@20=0 mtu@24=0 epoch@144=0 ifp@168=link#7/ix0":            patched(ifRecord, 11, 0x80),
		"flags@8= index@12=7 netmask@20=/24 ifa@36=192.0.2.1":                                                          ifaRecord,
		"index@4=12 name@6=ngeth7 what@22=departure":                                                                   events[928:],
	} {
		if got := fieldText(first(t, msg).AppendFields(nil)); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func readAll(dump []byte) (sum int) {
	s := parse.NewScanner(dump, parse.Auto)
	for s.Next() {
		switch s.Kind() {
		case parse.KindNeighbor:
			sum += int(s.Neighbor().Index)
		case parse.KindInterface:
			sum += int(s.Interface().Index)
		case parse.KindAddress:
			sum += int(s.Address().Index)
		case parse.KindMulticast:
			sum += len(s.Bytes())
		default:
			sum += int(s.Route().Index + s.Announcement().Index)
		}
	}
	return sum
}

func TestScanningDoesNotAllocate(t *testing.T) {
	for _, name := range recorded.Names(t, "edge") {
		for _, file := range []string{"arp.bin", "ndp.bin", "iflist.bin", "iflistl.bin", "ifmalist.bin", "routes.bin"} {
			dump, sum := recorded.File(t, name, file), 0
			if allocations := testing.AllocsPerRun(5, func() { sum = readAll(dump) }); allocations != 0 || sum == 0 {
				t.Errorf("%s/%s: %v allocations", name, file, allocations)
			}
		}
	}
}

func BenchmarkScanner(b *testing.B) {
	for _, file := range []string{"arp.bin", "iflist.bin"} {
		b.Run(file, func(b *testing.B) {
			dump := recorded.File(b, "qinq-12003", file)
			records, _ := count(dump, parse.Auto)
			b.ReportAllocs()
			for b.Loop() {
				readAll(dump)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*records), "ns/record")
		})
	}
}

func TestSkippingInterfacesLeavesTheWantedOnesWhole(t *testing.T) {
	dump := recorded.File(t, "isp", "iflist.bin")
	isEven := func(index uint16, _ parse.InterfaceFlags) bool { return index%2 == 0 }
	var want, got []byte
	for s := parse.NewScanner(dump, parse.Auto); s.Next(); {
		if s.AddressIndex() != s.Address().Index {
			t.Errorf("index %d, for %+v", s.AddressIndex(), s.Address())
		}
		if isEven(s.Interface().Index+s.Address().Index, 0) {
			want = append(want, s.Bytes()...)
		}
	}
	s := parse.NewScanner(slices.Concat(dump, ifRecord, ifRecord[:100]), parse.Auto)
	for s.SkipInterfaces(isEven); s.Next(); s.SkipInterfaces(isEven) {
		got = append(got, s.Bytes()...)
	}
	if len(got) == 0 || !bytes.Equal(got, want) || !errors.Is(s.Err(), parse.ErrTruncated) {
		t.Errorf("%d of %d bytes, and then %v", len(got), len(want), s.Err())
	}
}
