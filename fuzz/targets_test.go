package fuzz

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/command/iface"
	"github.com/ngarp/ngarp/internal/command/inspect"
	"github.com/ngarp/ngarp/internal/command/plugin"
	"github.com/ngarp/ngarp/internal/command/stock"
	"github.com/ngarp/ngarp/internal/netgraph/ngctl"
	"github.com/ngarp/ngarp/internal/netgraph/ngrecord"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// seed adds files of the small recordings, whole and as short starts that mutate faster.
func seed(f *testing.F, files ...string) {
	for _, name := range slices.Concat(recorded.Names(f, "edge"), []string{"isp", "bras"}) {
		for _, file := range files {
			if recorded.Has(name, file) {
				data := recorded.File(f, name, file)
				f.Add(data)
				f.Add(data[:min(len(data), 700)])
			}
		}
	}
}

// messages is what the two scanners share.
type messages interface {
	Next() bool
	Offset() int
	Bytes() []byte
	Err() error
	AppendFields([]parse.Field) []parse.Field
}

// checkProgress checks that messages tile the input, up to its end or to the fault.
func checkProgress(t *testing.T, data []byte, s messages, padding int, each func()) {
	end := 0
	for s.Next() {
		if s.Offset() != end || len(s.Bytes()) < 4 || !bytes.HasPrefix(data[end:], s.Bytes()) {
			t.Fatalf("a message of %d bytes at %d follows one that ends at %d", len(s.Bytes()), s.Offset(), end)
		}
		end = min(len(data), end+(len(s.Bytes())+padding-1)/padding*padding)
		checkFields(t, s.AppendFields(nil), len(s.Bytes()))
		each()
	}
	checkEnd(t, s.Err(), end, len(data))
	if s.Next() {
		t.Fatal("the scan goes on after its end")
	}
}

func checkEnd(t *testing.T, err error, end, size int) {
	if fault, ok := errors.AsType[*parse.Error](err); err == nil && end != size || err != nil && (!ok || fault.Offset != end || end >= size) {
		t.Fatalf("the scan stopped at %d of %d: %v", end, size, err)
	}
}

func checkFields(t *testing.T, fields []parse.Field, size int) {
	end := 0
	for _, field := range fields {
		if field.Offset < end || field.Offset+field.Length > size {
			t.Fatalf("%+v overlaps another field, or leaves its %d bytes", field, size)
		}
		end = field.Offset + field.Length
	}
}

func FuzzRouting(f *testing.F) {
	seed(f, "arp.bin", "ndp.bin", "iflist.bin", "iflistl.bin", "ifmalist.bin", "routes.bin", "routes-fib1.bin", "events.bin")
	f.Add(synth.I386.IfMIB(parse.Interface{Name: []byte("ix0")}))
	f.Fuzz(func(t *testing.T, data []byte) {
		inProportion(t, len(data), 400, func() {
			for _, abi := range []parse.ABI{parse.Auto, parse.LP64, parse.ILP32} {
				s := parse.NewScanner(data, abi)
				checkProgress(t, data, &s, 1, func() {
					_, _, _, _, _ = s.Route(), s.Interface(), s.Counters(), s.Address(), s.Announcement()
					if alone := parse.NewScanner(s.Bytes(), cmp.Or(s.ABI(), parse.LP64)); !alone.Next() || alone.Kind() != s.Kind() {
						t.Fatalf("the message at %d is read only after another: %v", s.Offset(), alone.Err())
					}
					if n := s.Neighbor(); s.Kind() == parse.KindNeighbor && len(n.MAC) <= 46 {
						again := parse.NewScanner(synth.AMD64.AppendNeighbor(nil, n), parse.LP64)
						again.Next()
						if again.Neighbor().IP != n.IP || again.Neighbor().Expire != n.Expire || !bytes.Equal(again.Neighbor().MAC, n.MAC) {
							t.Fatalf("%+v does not survive encoding: %v", n, again.Err())
						}
					}
				})
				checkSkippedRoutes(t, data, abi)
			}
			_, _ = parse.DecodeIfMIB(data)
			list, _ := join.NewInterfaces(data, parse.Auto)
			for ifc := range list.All() {
				if list.ByIndex(ifc.Index) != ifc {
					t.Fatalf("index %d leads to another interface", ifc.Index)
				}
			}
		})
	})
}

// checkSkippedRoutes checks that the test of a route is shown what the decoder then finds.
func checkSkippedRoutes(t *testing.T, data []byte, abi parse.ABI) {
	s := parse.NewScanner(data, abi)
	for {
		var shown parse.Route
		s.SkipRoutes(func(index uint16, destination []byte) bool {
			ip, _ := netip.AddrFromSlice(destination)
			shown = parse.Route{Index: index, Prefix: netip.PrefixFrom(ip, 0)}
			return true
		})
		if !s.Next() {
			return
		}
		if r := s.Route(); r.Prefix.IsValid() && shown.Prefix.IsValid() && (r.Index != shown.Index || r.Prefix.Addr() != shown.Prefix.Addr()) {
			t.Fatalf("%+v was shown as %+v", r, shown)
		}
	}
}

func FuzzNetlink(f *testing.F) {
	seed(f, "netlink-neigh.bin", "netlink-link.bin", "netlink-events.bin")
	f.Fuzz(func(t *testing.T, data []byte) {
		inProportion(t, len(data), 200, func() {
			s := parse.NewNetlinkScanner(data)
			checkProgress(t, data, &s, 4, func() {
				_, _ = s.Interface(), s.Address()
				if s.Neighbor().IP.IsValid() != (s.Kind() == parse.KindNeighbor) {
					t.Fatalf("a message of kind %v has the neighbor %+v", s.Kind(), s.Neighbor())
				}
			})
		})
	})
}

func edgeHost(f *testing.F) join.Host {
	list, err := join.NewInterfaces(recorded.File(f, "edge", "iflist.bin"), parse.Auto)
	must(f, err)
	return join.Host{Interfaces: list}
}

// checkGraph walks everything, which must end, and must explain each missing circuit.
func checkGraph(t *testing.T, replay *ngrecord.Replay, host join.Host) {
	for _, g := range []*ngbridge.Graph{ngbridge.New(replay, host), ngbridge.New(replay, nil)} {
		g.KeepPaths = true
		for _, n := range g.Nodes() {
			if port := g.NodePort(n); port.Node != n || n.Type == ngbridge.TypeEiface && !port.Circuit.Known() && !port.Tunnel.IsValid() && port.Note == "" {
				t.Fatalf("node %v has the port %+v", n, port)
			}
			g.UnfilteredHooks(n)
			g.Limits(g.NodePort(n))
		}
	}
	g := ngbridge.New(replay, host)
	for ifc := range host.All() {
		if n := g.Port(ifc, parse.MAC{2, 0x5b, 0, 0, 0, 8}).Node; n != nil && g.Interface(n) != ifc {
			t.Fatalf("%s has node %v, which stands for another interface", ifc.Name, n)
		}
	}
}

func FuzzNetgraph(f *testing.F) {
	seed(f, "netgraph.bin")
	host := edgeHost(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		inProportion(t, len(data), 400, func() {
			end := 0
			for record, err := range ngrecord.Records(data) {
				if err == nil {
					checkFields(t, record.AppendFields(nil), len(record.Bytes))
					end += len(record.Bytes)
				}
			}
			replay, err := ngrecord.FromRecording(data)
			checkEnd(t, err, end, len(data))
			checkGraph(t, replay, host)
		})
	})
}

func FuzzNgctlText(f *testing.F) {
	seed(f, "ngctl-list.txt", "ngctl-list-l.txt")
	host := edgeHost(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		inProportion(t, len(data), 1000, func() {
			listing, err := ngctl.Parse(data)
			if err != nil && !strings.Contains(err.Error(), "line") {
				t.Fatalf("the error names no line: %v", err)
			}
			checkGraph(t, ngrecord.FromText(listing), host)
		})
	})
}

// checkReply checks that a reply is JSON of the promised shape.
func checkReply(t *testing.T, text []byte) (status int) {
	var reply struct {
		Status   *int
		Rows     []map[string]any
		Warnings []string
		Error    *string
	}
	if err := json.Unmarshal(text, &reply); err != nil || !utf8.Valid(text) || bytes.ContainsRune(text, 0x1b) ||
		reply.Status == nil || reply.Rows == nil || reply.Warnings == nil || reply.Error != nil && *reply.Status < 2 {
		t.Fatalf("bad reply (%v): %s", err, text)
	}
	return *reply.Status
}

// checkCommands runs every offline command on one file.
func checkCommands(t *testing.T, data []byte) {
	r := &capture.Recording{Limit: 1 << 20}
	if err := r.AddBytes("input", data); err != nil {
		if !strings.HasPrefix(err.Error(), "input") {
			t.Fatalf("the error does not name the file: %v", err)
		}
		return
	}
	var out bytes.Buffer
	_ = inspect.Write(io.Discard, r, inspect.Options{Hex: true})
	_ = inspect.Write(&out, r, inspect.Options{Options: render.Options{Format: render.JSON}})
	if out.Len() > 0 && !json.Valid(out.Bytes()) {
		t.Fatalf("inspect wrote bad JSON: %s", &out)
	}
	for _, program := range []stock.Program{stock.ARP, stock.NDP} {
		out.Reset()
		req := stock.Parse(program, []string{"-an", "--libxo", "json"})
		_, _ = req.Run(t.Context(), router.FromSource(r), stock.Names{}, stock.Console{Stdout: &out, Stderr: io.Discard})
		if out.Len() > 0 && !json.Valid(out.Bytes()) {
			t.Fatalf("%s wrote bad JSON: %s", program, &out)
		}
	}
	var p plugin.Plugin
	checkReply(t, p.Load(0, data))
	for _, request := range []string{`{"command":"list"}`, `{"command":"list","route":"100.64.0.2"}`, `{"command":"nodes","all":true}`, `{"command":"check"}`} {
		checkReply(t, p.Query([]byte(request)))
	}
	if checkReply(t, p.Query([]byte(`{"command":"diff","after":0}`))) == 1 {
		t.Fatal("the input differs from itself")
	}
}

func smallRouter() map[string][]byte {
	r := synth.QinQ(2, 1)
	r.Interfaces[2].Description = "flat 1"
	r.Learn(r.Interfaces[2], netip.MustParseAddr("fe80::2"), parse.MAC{2, 0, 0, 0, 0, 2})
	r.Routes = []parse.Route{{Prefix: netip.MustParsePrefix("100.64.0.0/24"), Gateway: netip.MustParseAddr("10.0.0.2"), Index: 3}}
	return r.Files()
}

func FuzzCapture(f *testing.F) {
	seed(f, "meta.json", "links.json", "arp.bin", "netlink-neigh.bin")
	f.Add(synth.Tar(smallRouter()))
	f.Add(synth.Gzip(synth.Tar(smallRouter())))
	f.Add(synth.Tar(map[string][]byte{"router/arp.bin.gz": synth.Gzip(smallRouter()["arp.bin"])}))
	f.Fuzz(func(t *testing.T, data []byte) {
		perByte := 2000
		if bytes.Contains(data, []byte{0x1f, 0x8b, 8}) {
			perByte *= 100 // The bound is on the unpacked content, which can be this much larger.
		}
		inProportion(t, len(data), perByte, func() { checkCommands(t, data) })
	})
}

// FuzzCaptureMember changes one member of a whole capture, which the checksums
// of tar and gzip keep FuzzCapture from doing.
func FuzzCaptureMember(f *testing.F) {
	files := smallRouter()
	names := slices.Sorted(maps.Keys(files))
	for i, name := range names {
		f.Add(uint8(i), files[name])
	}
	f.Add(uint8(slices.Index(names, "meta.json")), []byte(`{"format_version":1,"members":{"arp.bin":1},"doubted":[{"ip":"10.0.0.2","ifindex":3}],"missing":{"a":"b"}}`))
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		changed := maps.Clone(files)
		changed[names[int(which)%len(names)]] = data
		checkCommands(t, synth.Tar(changed))
	})
}

func FuzzPluginRequest(f *testing.F) {
	for _, request := range []string{
		`{"command":"list","slot":0,"args":["10.0.0.0/8","025b.0000.0000","fe80::2%ngeth0"],"sort":["-expires"],"columns":["ip","circuit"]}`,
		`{"command":"list","interface":"ngeth[01]","state":["local"],"circuit":"ix0:101.2","node":"ng*","ipv4":true,"route":"100.64.0.1"}`,
		`{"command":"nodes","all":true,"args":"root"}`, `{"command":"check","skip":"many-macs","max_macs":1}`,
		`{"command":"diff","before":0,"after":0,"unheard":true}`,
	} {
		f.Add([]byte(request))
	}
	var p plugin.Plugin
	p.Load(0, synth.Tar(smallRouter()))
	want := string(p.Query([]byte(`{"command":"list"}`)))
	f.Fuzz(func(t *testing.T, request []byte) {
		inProportion(t, len(request), 1000, func() { checkReply(t, p.Query(request)) })
		if got := string(p.Query([]byte(`{"command":"list"}`))); got != want {
			t.Fatalf("the request changed a later reply to %s", got)
		}
	})
}

func FuzzBatch(f *testing.F) {
	f.Add([]byte("\ufeff# VLANs\r\ncreate vlan7 vlan 7 vlandev ix0 up\r\n\r\nset vlan7 description \"flat \\\"7\\\"\" mtu 1492 name x # why\ndestroy x"))
	f.Add([]byte("set a inet 10.0.0.1 10.0.0.2 netmask 0xffffff00 alias inet6 fe80::1%a prefixlen 64 inet6 -ifdisabled\nset 'a b' inet 10.0.0.1 -alias -descr"))
	f.Fuzz(func(t *testing.T, text []byte) {
		inProportion(t, len(text), 1000, func() {
			commands, err := iface.ParseBatch("batch", text)
			if err != nil && (commands != nil || !strings.HasPrefix(err.Error(), "batch: line ")) {
				t.Fatalf("%d commands, and: %v", len(commands), err)
			}
			for _, command := range commands {
				again, err := iface.ParseBatch("printed", []byte(command.String()+" "))
				if command.Verb == iface.Create && len(command.Name) > 15 || err != nil || len(again) != 1 || again[0].String() != command.String() {
					t.Fatalf("%q reads back as %q: %v", command, again, err)
				}
			}
		})
	})
}

func FuzzStockArguments(f *testing.F) {
	for _, line := range []string{"-an", "-n -i ngeth0 -a --libxo json,pretty", "--libxo:JP -n 0xa.2", "-n fe80::2%ngeth0", "-d -a", "-n -- -x"} {
		f.Add(line)
	}
	r := new(capture.Recording)
	must(f, r.AddBytes("router", synth.Tar(smallRouter())))
	names := stock.Names{
		Forward: func(string, bool) (netip.Addr, bool) { return netip.Addr{}, false },
		Reverse: func([]netip.Addr) (map[netip.Addr]string, error) { return map[netip.Addr]string{}, nil },
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, program := range []stock.Program{stock.ARP, stock.NDP} {
			req := stock.Parse(program, strings.Split(line, " "))
			if req.Foreign != "" || req.Misuse != "" {
				continue
			}
			var out bytes.Buffer
			status, err := req.Run(t.Context(), router.FromSource(r), names, stock.Console{Stdout: &out, Stderr: io.Discard})
			if err != nil || status > 1 || bytes.HasPrefix(out.Bytes(), []byte("{")) && !json.Valid(out.Bytes()) {
				t.Fatalf("status %d, %v: %s", status, err, &out)
			}
		}
	})
}

// Where the shortcut of arp -an takes two dumps, the tables that all else uses must find no fault in them, and the same entries.
func FuzzPlain(f *testing.F) {
	for _, layout := range []synth.Layout{synth.AMD64, synth.I386} {
		r := synth.QinQ(2, 1)
		r.Layout = layout
		for _, ifc := range r.Interfaces {
			ifc.Addresses = nil
		}
		f.Add(r.NeighborDump(false), r.InterfaceDump())
	}
	f.Fuzz(func(t *testing.T, neighbors, list []byte) {
		const youngFrom = 1 << 20
		plain := join.NewPlain(neighbors, list, youngFrom)
		if plain == nil {
			return
		}
		var got, want []string
		plain.ByEntry(func(n *parse.Neighbor, name []byte) { got = append(got, fmt.Sprint(*n, string(name))) })
		interfaces, listErr := join.NewInterfaces(list, parse.Auto)
		err := join.EachNeighbor(neighbors, parse.Auto, func(n *parse.Neighbor) {
			if ifc := interfaces.ByIndex(n.Index); ifc != nil && ifc.Epoch < youngFrom {
				n.IfType = ifc.Type
				want = append(want, fmt.Sprint(*n, string(ifc.Name)))
			}
		})
		if err != nil || listErr != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q: %v, %v", got, want, err, listErr)
		}
	})
}

// The scanner reuses one neighbor's layout for the next, which must change nothing.
func FuzzNextNeighbor(f *testing.F) {
	dump := recorded.File(f, "edge", "arp.bin")
	f.Add(dump[224:448])
	f.Fuzz(func(t *testing.T, next []byte) {
		alone, _, aloneErr := decode(next, parse.LP64)
		after, _, afterErr := decode(slices.Concat(dump[:224], next), parse.LP64)
		if !slices.Equal(alone, after[1:]) || (aloneErr == nil) != (afterErr == nil) {
			t.Fatalf("alone it gives %v and %v; after a record, %v and %v", alone, aloneErr, after[1:], afterErr)
		}
	})
}
