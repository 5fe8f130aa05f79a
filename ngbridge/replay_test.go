package ngbridge_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/netgraph/ngctl"
	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/internal/netgraph/ngrecord"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

func recordedHost(t *testing.T, name string) join.Host {
	list, err := join.NewInterfaces(recorded.File(t, name, "iflist.bin"), parse.Auto)
	must(t, err)
	isCard := func(ifc *parse.Interface) bool { return bytes.HasPrefix(ifc.Name, []byte("epair")) }
	return join.Host{Interfaces: list, OtherDriver: isCard}
}

// madeByNetgraph returns the lines of circuits.tsv for eiface and iface nodes.
func madeByNetgraph(g *ngbridge.Graph) (lines []string) {
	for _, n := range g.Nodes() {
		if n.Type != ngbridge.TypeEiface && n.Type != ngbridge.TypeIface {
			continue
		}
		name := "-"
		if ifc := g.Interface(n); ifc != nil {
			name = string(ifc.Name)
		}
		trunk, tags, _ := strings.Cut(g.NodePort(n).Circuit.String(), ":")
		lines = append(lines, strings.Join([]string{name, cmp.Or(n.Name, "-"), string(n.Type), cmp.Or(trunk, "-"), cmp.Or(tags, "-")}, "\t"))
	}
	slices.Sort(lines)
	return lines
}

func TestReplayAnswersFromAnyRepliesInAnyOrder(t *testing.T) {
	for _, name := range recorded.Names(t, "edge") {
		want := slices.DeleteFunc(recorded.Circuits(t, name), func(line string) bool { return strings.Contains(line, "\tether\t") })
		for _, leftOut := range []string{"none", "NGM_LISTNODES", "(eiface, 1 hooks)", "(vlan, 7 hooks)"} {
			var recording []byte
			for record, err := range ngrecord.Records(recorded.File(t, name, "netgraph.bin")) {
				must(t, err)
				if fields := record.AppendFields(nil); record.Question.String() != leftOut && (len(fields) < 2 || fields[1].Name != "node" || !strings.HasSuffix(fields[1].Value, leftOut)) {
					recording = slices.Concat(record.Bytes, recording)
				}
			}
			replay, err := ngrecord.FromRecording(recording)
			must(t, err)
			recorded.Same(t, madeByNetgraph(ngbridge.New(replay, recordedHost(t, name))), want)
		}
	}
}

func TestReplayByNameAndPath(t *testing.T) {
	replay, err := ngrecord.FromRecording(recorded.File(t, "edge", "netgraph.bin"))
	must(t, err)
	nodeInfo := ngmsg.Question{Cookie: 1137070366, Command: 0x30000006}
	for to, want := range map[ngbridge.Address]string{
		{Name: "flat-04"}: "flat-04", {ID: 0x13}: "mirror", {Name: "mirror", Hook: "right"}: "ngeth7",
		{Name: "nobody"}: "", {ID: 0x99}: "", {ID: 0x13, Hook: "left2right"}: "",
	} {
		reply, err := replay.Ask(to, nodeInfo)
		if want == "" && !errors.Is(err, ngmsg.ErrGone) || want != "" && (err != nil || !bytes.HasPrefix(reply[ngmsg.HeaderSize:], []byte(want+"\x00"))) {
			t.Errorf("%s: %q, %v", to.AppendPath(nil), reply, err)
		}
	}

	g := ngbridge.New(replay, nil)
	var got []string
	for _, n := range g.Nodes() {
		if tag, ok := g.Tag(n, "c999"); ok {
			got = append(got, fmt.Sprint(n, " ", tag, " ", g.UnfilteredHooks(n)))
		} else if n.Name == "" && n.Type.IsInterface() {
			got = append(got, fmt.Sprint(n, " ", outcome(g.NodePort(n)), " ", g.UnfilteredHooks(n)))
		}
	}
	recorded.Same(t, got, []string{"svlan100 11 [nofilter]", "[0000001a] epair0a:200.21unconfirmed: there is no interface list; the node says ngeth11 []"})
}

func TestFields(t *testing.T) {
	r, _ := sketch(synth.AMD64, "ngeth0 ether ix0 lower")
	recorder := &ngrecord.Recorder{Conn: &synth.Conn{Router: r, Own: 9, Limit: 200}}
	ngbridge.New(recorder, nil).Load()
	var text strings.Builder
	for record := range ngrecord.Records(slices.Concat(recorded.File(t, "edge", "netgraph.bin"), recorded.File(t, "edge-10-amd64", "netgraph.bin"), recorder.Recording)) {
		fmt.Fprintf(&text, "\n%v", record.Question)
		for _, field := range record.AppendFields(nil) {
			fmt.Fprintf(&text, " %s=%s", field.Name, field.Value)
		}
	}
	for _, want := range []string{
		"NGM_VLAN_GET_TABLE asked=0000000a filter=10 on c10 filter=11 on c999", "NGM_BRIDGE_GET_TABLE asked=00000015 host=02:5b:00:00:00:09 on link0",
		"NGM_EIFACE_GET_IFADDRS asked=0000000c link=link#3/ngeth0/02:00:01:00:00:00", "NGM_IFACE_GET_IFINDEX asked=0000001f index=18",
		"NGM_ETHER_GET_IFNAME asked=00000026 name=epair1a.410", "hook=right to ether of [00000014] ngeth7 (eiface, 1 hooks)",
		"NGM_LISTTYPES asked=00000000 type=eiface has 1 nodes",
	} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no record has %q", want)
		}
	}
}

func describeNodes(g *ngbridge.Graph, withHooks bool) (lines []string) {
	for _, n := range g.Nodes() {
		if n.Type == "socket" {
			continue
		}
		lines = append(lines, fmt.Sprint(n.ID, n, n.Type, n.Hooks))
		for _, link := range g.Links(n) {
			if withHooks {
				lines = append(lines, fmt.Sprint(n.ID, link.Hook, link.Peer, link.PeerHook))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func TestTextEqualsTheReplies(t *testing.T) {
	for _, name := range recorded.Names(t, "edge") {
		for _, file := range []string{"ngctl-list.txt", "ngctl-list-l.txt"} {
			replies, err := ngrecord.FromRecording(recorded.File(t, name, "netgraph.bin"))
			must(t, err)
			saved := "root@router:~ # ngctl list\n" + string(recorded.File(t, name, file)) + "ngctl: send msg: No such file or directory\n"
			text := replayOfText(t, strings.ReplaceAll(saved, "\n", "\r\n"))
			withHooks := file == "ngctl-list-l.txt"
			recorded.Same(t, describeNodes(ngbridge.New(text, nil), withHooks), describeNodes(ngbridge.New(replies, nil), withHooks))

			host := recordedHost(t, name)
			for _, g := range []*ngbridge.Graph{ngbridge.New(text, host), ngbridge.New(text, nil)} {
				for _, n := range g.Nodes() {
					if port := g.NodePort(n); n.Type.IsInterface() && (port.Certainty == ngbridge.Confirmed || !strings.HasPrefix(port.Note, "unconfirmed") || len(port.Circuit.Tags) > 0 || g.Absent(n)) {
						t.Errorf("%s/%s: node %v has %+v", name, file, n, port)
					}
				}
			}
			g := ngbridge.New(text, host)
			if g.Port(host.ByName("epair1a.410"), nil).Node.Name != "epair1a_410" || g.Port(host.ByName("ngeth11"), nil).Node != nil {
				t.Errorf("%s/%s: matched the wrong nodes", name, file)
			}
		}
	}
}

func TestTextWithOddNames(t *testing.T) {
	const show = `  Name: a rather long name 00000009 Type: vlan            ID: 0000000a   Num hooks: 2
  Local hook      Peer name       Peer type    Peer ID         Peer hook
  ----------      ---------       ---------    -------         ---------
  my hook         two  spaces     eiface       0000000b        peer hook
  a-hook-with-a-long-name <unnamed>       tee          0000000c        deadbeef
`
	replay := replayOfText(t, show)
	g := ngbridge.New(replay, nil)
	n := g.Nodes()[0]
	got := n.Name
	for _, link := range g.Links(n) {
		got += fmt.Sprintf("|%s|%v|%s", link.Hook, link.Peer, link.PeerHook)
	}
	if want := "a rather long name 00000009|a-hook-with-a-long-name|[0000000c]|deadbeef|my hook|two  spaces|peer hook"; got != want {
		t.Errorf("got %s", got)
	}
	for want, text := range map[string]string{
		"line 1: a node line needs":  show[:60],
		"line 1: \"0000000x\" is no": strings.Replace(show, "0000000a", "0000000x", 1),
		"line 4: a hook row needs":   strings.Replace(show, "0000000b", "", 1),
		"line 4: a netgraph name":    strings.Replace(show, "two ", strings.Repeat("x", 32), 1),
		"no line describes a node":   "There are 0 total nodes:",
	} {
		if _, err := ngctl.Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func replayOfText(t *testing.T, text string) *ngrecord.Replay {
	listing, err := ngctl.Parse([]byte(text))
	must(t, err)
	return ngrecord.FromText(listing)
}
