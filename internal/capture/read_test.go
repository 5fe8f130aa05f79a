package capture_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// gapsOf reads every part of some files, and returns what is not known.
func gapsOf(files ...[]byte) (part.Gaps, error) {
	var r capture.Recording
	for i, data := range files {
		if err := r.AddBytes(fmt.Sprint("file", i), data); err != nil {
			return nil, err
		}
	}
	tables, lookups, err := r.Read(source.Plan{IPv4: true, IPv6: true, Netgraph: true})
	if err != nil {
		return nil, err
	}
	for _, dump := range tables.Neighbors {
		tables.Gaps.Damage(dump.Parts, dump.Each(func(*parse.Neighbor) {}))
	}
	lookups.RouteDumps(join.FIB{}, nil)
	return append(tables.Gaps, lookups.Close()...), nil
}

func extents(gaps part.Gaps) string {
	var short []string
	for _, one := range part.All.Each() {
		if !gaps.Whole(one) {
			short = append(short, fmt.Sprint(one, " ", gaps.Extent(one)))
		}
	}
	return strings.Join(short, ", ")
}

func TestEachGapNamesItsParts(t *testing.T) {
	edge := func(file string) []byte { return recorded.File(t, "edge", file) }
	marked := func(file string) []byte {
		return packed(t, "isp", func(c *capture.Contents) { c.Meta.Missing = map[string]string{file: "it was cut"} })
	}
	const textLacks = "graph missing, routes missing, clocks missing"
	whole, neighbors := packed(t, "isp", nil), edge("netlink-neigh.bin")
	half, _, _ := bytes.Cut(edge("ifconfig-a.txt"), []byte("ngeth4:"))
	tables := slices.Concat(edge("arp-an.txt"), edge("ndp-an.txt"))
	for name, c := range map[string]struct {
		files        [][]byte
		want, reason string
	}{
		"whole":          {files: [][]byte{whole}},
		"padded":         {files: [][]byte{append(bytes.Clone(whole), make([]byte, 10240)...)}},
		"marked ARP":     {[][]byte{marked("arp.bin")}, "arp incomplete", "it was cut"},
		"marked NDP":     {[][]byte{marked("ndp.bin")}, "ndp incomplete", "it was cut"},
		"marked list":    {[][]byte{marked("iflist.bin")}, "interfaces incomplete", "it was cut"},
		"marked graph":   {[][]byte{marked("netgraph.bin")}, "graph incomplete", "it was cut"},
		"marked links":   {[][]byte{marked("links.json")}, "links incomplete", "it was cut"},
		"marked routes":  {[][]byte{marked("routes-fib1.bin")}, "routes incomplete", "it was cut"},
		"a table absent": {[][]byte{packed(t, "isp", func(c *capture.Contents) { delete(c.Files, capture.ARP) })}, "arp missing", "lacks the ARP table"},
		"a table lost": {
			[][]byte{synth.Tar(map[string][]byte{"ndp.bin": nil, "meta.json": []byte(`{"members": {"arp.bin": 1}}`)})},
			"arp missing, interfaces missing, graph missing, links missing, routes missing, clocks missing", "arp.bin: the file is missing",
		},
		"no end mark": {
			[][]byte{neighbors[:len(neighbors)-20]},
			"arp incomplete, ndp incomplete, interfaces missing, graph missing, links missing, routes missing, clocks missing", "the dump has no end",
		},
		"whole text":         {[][]byte{tables, edge("ifconfig-a.txt")}, textLacks, ""},
		"text beside a list": {[][]byte{tables, edge("ifconfig-a.txt"), edge("iflist.bin")}, textLacks, ""},
		"only names":         {[][]byte{tables}, "interfaces incomplete, graph missing, links missing, routes missing, clocks missing", "only the names"},
		"a bad line":         {[][]byte{append(bytes.Clone(tables), "fe80::1%em0 02:"...), edge("ifconfig-a.txt")}, "ndp incomplete, " + textLacks, "not understood as output of ndp"},
		"a filter":           {[][]byte{append([]byte("# arp -an | grep 0\n"), tables...), edge("ifconfig-a.txt")}, "arp incomplete, " + textLacks, `only what "arp -an | grep 0" printed`},
		"half of ifconfig": {
			[][]byte{tables, half},
			"interfaces incomplete, graph missing, links incomplete, routes missing, clocks missing", "does not describe interface",
		},
	} {
		gaps, err := gapsOf(c.files...)
		if got := extents(gaps); err != nil || got != c.want || !strings.Contains(fmt.Sprint(gaps.Reason(part.All)), c.reason) {
			t.Errorf("%s: %s: %v: %v", name, got, gaps.Reason(part.All), err)
		}
	}
}

func routingMessage(version byte, length int, patches map[int]string) []byte {
	message := binary.LittleEndian.AppendUint16(nil, uint16(length))
	message = append(append(message, version, byte(parse.TypeGet)), make([]byte, length-4)...)
	for at, patch := range patches {
		copy(message[at:], patch)
	}
	return message
}

func TestRefusalsNameTheCause(t *testing.T) {
	file := func(name, file string) []byte { return recorded.File(t, name, file) }
	one := func(text string) [][]byte { return [][]byte{[]byte(text)} }
	whole, plain := packed(t, "edge", nil), synth.Tar(synth.QinQ(1, 1).Files())
	for _, c := range []struct {
		want  string
		files [][]byte
	}{
		{"a zip archive; unpack it", one("PK\x03\x04\x14\x00\x00\x00\x08\x00")},
		{"xz -dc", one("\xfd7zXZ\x00\x00\x04\xe6\xd6")},
		{"zstd -dc", one("\x28\xb5\x2f\xfd\x24\x05\x29\x00\x00")},
		{"bzip2 -dc", one("BZh91AY&SY")},
		{"a pcap file", one("\xd4\xc3\xb2\xa1\x02\x00\x04\x00\x00\x00")},
		{"a pcapng file", [][]byte{synth.Gzip([]byte("\x0a\x0d\x0d\x0a\x1c\x00\x00\x00"))}},
		{"ngctl dot, which is only a drawing; save the output of ngctl list -l", [][]byte{file("edge", "ngctl-dot.txt")}},
		{"netstat -r", [][]byte{file("edge", "netstat-rnW.txt")}},
		{"Linux's ip neigh", one("$ ip neigh\n192.0.2.1 dev eth0 lladdr 02:00:5e:10:00:01 REACHABLE\n")},
		{"Linux's arp", one("$ arp -an\n? (192.0.2.1) at 02:00:5e:10:00:01 [ether] on eth0\n")},
		{"Linux's arp", one("Address                  HWtype  HWaddress           Flags Mask            Iface\n")},
		{"Linux's ip or ifconfig", one("eth0: flags=4163<UP,BROADCAST,RUNNING,MULTICAST>  mtu 1500\n")},
		{"macOS", one("? (192.0.2.1) at 12:10:5e:10:10:11 on en0 ifscope permanent [ethernet]\n")},
		{"OpenBSD's arp", one("Host                                 Ethernet Address    Netif Expire    Flags\n")},
		{"NetBSD's arp", one("? (192.0.2.1) at 02:00:5e:10:00:01 on wm0 23h59m57s S\n")},
		{"another BSD's ifconfig", one("em0: flags=8843<UP,BROADCAST,RUNNING,SIMPLEX,MULTICAST> mtu 1500\n")},
		{"dump of NetBSD", [][]byte{routingMessage(4, 160, nil)}},
		{"dump of DragonFly", [][]byte{routingMessage(7, 224, nil)}},
		{"dump of OpenBSD", [][]byte{routingMessage(5, 224, map[int]string{4: "\x60", 96: "\x10\x02"})}},
		{"dump of macOS", [][]byte{routingMessage(5, 128, map[int]string{92: "\x10\x02"})}},
		{"two captures are joined", [][]byte{slices.Concat(whole, whole)}},
		{"two captures are joined", [][]byte{slices.Concat(plain, plain)}},
		{"contradict the interface list", [][]byte{file("edge", "arp.bin"), file("vlans-4000", "iflist.bin")}},
		{"contradict the interface list", [][]byte{file("isp", "ndp.bin"), file("bras", "iflist.bin")}},
		{"not of one router", [][]byte{file("edge", "arp-an.txt"), file("vlans-4000", "iflist.bin")}},
		{"not of one router", [][]byte{file("isp", "arp-an.txt"), file("edge", "ifconfig-a.txt")}},
		{"both have the table that arp shows", [][]byte{file("edge", "arp-an.txt"), file("isp", "arp-an.txt")}},
		{"both have the table that arp shows", [][]byte{file("edge", "arp-an.txt"), file("edge", "arp.bin")}},
		{"both describe interface", [][]byte{file("edge", "ifconfig-a.txt"), file("isp", "ifconfig-a.txt")}},
		{"only by number", [][]byte{file("edge", "arp.bin"), file("edge", "ifconfig-a.txt")}},
		{"only by number", [][]byte{file("edge", "netgraph.bin"), file("edge", "arp-an.txt")}},
	} {
		if _, err := gapsOf(c.files...); err == nil || !strings.Contains(err.Error(), c.want) || !strings.HasPrefix(err.Error(), "file") {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
}

func TestInputPastALimitIsRefusedInBoundedMemory(t *testing.T) {
	files := synth.QinQ(1, 1).Files()
	with := func(name, start, element string, count int, end string) []byte {
		changed := maps.Clone(files)
		delete(changed, name)
		changed[name+".gz"] = synth.Gzip([]byte(start + strings.Repeat(element, count) + end))
		return synth.Tar(changed)
	}
	crowd := maps.Clone(files)
	for i := range 10000 {
		crowd[fmt.Sprint(i)] = nil
	}
	const mostAllocated = 24<<20 + raceBytes
	for want, data := range map[string][]byte{
		"links.json.gz: the file is past a limit: it has more than 1012144 JSON values": with("links.json", "[", "{},", 3e6, "{}]"),
		"more than 131072 interfaces": with("links.json", "[", `{"name":"a"},`, 140000, "{}]"),
		"JSON values":                 with("links.json", `[{"bridge_hosts":[`, "{},", 1e6, "{}]}]"),
		"more than 16777216 bytes":    with("meta.json", "{", " ", 17<<20, "}"),
		"more than 10000 members":     synth.Tar(crowd),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := gapsOf(data)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), want) || used > mostAllocated {
			t.Errorf("want %q, got %v after %d bytes", want, err, used)
		}
	}
}

func TestTheLargestRouterIsWithinTheLimits(t *testing.T) {
	links := make([]capture.Link, 1<<16-1)
	for i := range links {
		links[i] = capture.Link{Name: capture.Text(fmt.Sprint("v", i)), Description: "a, b", Parent: new(capture.Text("ix0")), Tag: new(uint16(1)), FIB: new(uint16(1))}
	}
	files := synth.QinQ(1, 1).Files()
	files["links.json"] = must(capture.EncodeLinks(links))
	if gaps, err := gapsOf(synth.Tar(files)); err != nil || !gaps.Whole(part.Links) {
		t.Errorf("%v: %v", gaps, err)
	}
}
