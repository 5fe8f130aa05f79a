package join_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

func hostOf(t *testing.T, r *synth.Router) join.Host {
	t.Helper()
	list, err := join.NewInterfaces(r.InterfaceDump(), parse.Auto)
	if err != nil {
		t.Fatal(err)
	}
	return r.Host(list)
}

func TestALaggLivesByItsPorts(t *testing.T) {
	r := synth.NewRouter(synth.AMD64)
	addPort := func(lagg *synth.Interface, name string, flags parse.InterfaceFlags) {
		port := r.AddInterface(name, parse.IfLAG)
		port.MAC, port.Flags = lagg.MAC, flags
	}
	half := r.AddTrunk("half")
	addPort(half, "ix0", parse.InterfaceUp)
	addPort(half, "ix1", 0)
	addPort(r.AddTrunk("off"), "ix2", 0)
	r.AddTrunk("empty").MAC = make(parse.MAC, 6)
	r.AddTrunk("card")
	host := hostOf(t, r)
	for name, want := range map[string]bool{"half": false, "off": true, "empty": true, "card": false, "lo0": false} {
		if lifeless, err := host.CheckTrunk(host.ByName(name)); lifeless != want || err != nil {
			t.Errorf("%s is lifeless: %v, want %v: %v", name, lifeless, want, err)
		}
	}
	replaced := errors.New("replaced")
	host.Confirm = func(*parse.Interface) error { return replaced }
	if _, err := host.CheckTrunk(host.ByName("card")); !errors.Is(err, replaced) {
		t.Errorf("a trunk that was replaced gives %v", err)
	}
}

func TestOnlyASpeedOrADriverRulesOutAnEiface(t *testing.T) {
	var host join.Host
	if host.NoEiface(&parse.Interface{Baudrate: 1e9}) || !host.NoEiface(&parse.Interface{Baudrate: 25e9}) {
		t.Error("ng_eiface offers 1 Gbit/s, and does not offer 25")
	}
	host.OtherDriver = func(*parse.Interface) bool { return true }
	if !host.NoEiface(&parse.Interface{Baudrate: 1e9}) {
		t.Error("another driver is taken for ng_eiface")
	}
}

func TestAHostTellsWhatItWasGivenAndNoMore(t *testing.T) {
	r := synth.VLANs(1)
	r.AddInterface("bridge0", parse.IfBridge).Hosts = map[string]string{"abcdef": "ix0.1"}
	host := hostOf(t, r)
	vlan, bridge := host.ByName("ix0.1"), host.ByName("bridge0")
	parent, tag, vlanErr := host.VLAN(vlan)
	member, bridgeErr := host.BridgeMember(bridge, parse.MAC("abcdef"))
	if err := errors.Join(vlanErr, bridgeErr); parent != "ix0" || tag != 1 || member != "ix0.1" || err != nil {
		t.Errorf("the VLAN is %s:%d and the member is %q: %v", parent, tag, member, err)
	}
	_, _, vlanErr = join.Host{}.VLAN(vlan)
	_, bridgeErr = join.Host{}.BridgeMember(bridge, parse.MAC("abcdef"))
	if vlanErr == nil || bridgeErr == nil {
		t.Errorf("a host with no functions gives the errors %v and %v", vlanErr, bridgeErr)
	}
}

func TestAHostTellsOfTagsAndCardsWhatItWasGiven(t *testing.T) {
	host := hostOf(t, synth.VLANs(2))
	vlan, trunk := host.ByName("ix0.1"), host.ByName("ix0")
	_, err := host.BridgePort(trunk, nil, 1)
	if card := host.Card(trunk); card.Real || string(card.MAC) != string(trunk.MAC) || err == nil || (join.Host{}).VLANProtocol(vlan) != 0 {
		t.Errorf("with no functions, the card is %+v and the error %v", card, err)
	}
	host.Hardware = func(*parse.Interface) ngbridge.Card { return ngbridge.Card{Real: true} }
	host.MemberInVLAN = func(*parse.Interface, parse.MAC, uint16) (ngbridge.BridgePort, error) {
		return ngbridge.BridgePort{Member: "ix0"}, nil
	}
	port, err := host.BridgePort(trunk, nil, 1)
	if vlans := slices.Collect(host.VLANs()); len(vlans) != 2 || !host.Card(trunk).Real || port.Member != "ix0" || err != nil || host.VLANProtocol(vlan) != 0x8100 {
		t.Errorf("got %d VLANs and the port %+v: %v", len(vlans), port, err)
	}
}

func TestAHostStopsListingWhenItIsTold(t *testing.T) {
	for first := range hostOf(t, synth.VLANs(2)).VLANs() {
		if string(first.Name) != "ix0.1" {
			t.Errorf("the first vlan(4) is %s", first.Name)
		}
		break
	}
}
