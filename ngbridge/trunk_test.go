package ngbridge_test

import (
	"slices"
	"testing"

	"github.com/ngarp/ngarp/internal/netgraph/ngrecord"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
)

// A trunk is proven from the answers of the older nodes, and a lost reply must not fool that proof.
func TestARenamedNgethWithAnEtherNodeIsNeverItsOwnTrunk(t *testing.T) {
	r, _ := sketch(synth.AMD64On15, "vlan0 downstream ix0 lower; ngeth0 ether vlan0 7")
	renamed := r.Named("ngeth0")
	renamed.Name = []byte("flat")
	r.Attach(renamed, ngbridge.TypeEther)
	host := hostOf(t, r)
	recorder := &ngrecord.Recorder{Conn: &synth.Conn{Router: r}}
	ngbridge.New(recorder, host).Survey()
	var records [][]byte
	for record, err := range ngrecord.Records(recorder.Recording) {
		must(t, err)
		records = append(records, record.Bytes)
	}

	for lost := range 1 << len(records) {
		var kept []byte
		for i, record := range records {
			if lost>>i&1 == 0 {
				kept = append(kept, record...)
			}
		}
		replay, err := ngrecord.FromRecording(kept)
		must(t, err)
		port := ngbridge.New(replay, host).Port(host.ByName("flat"), nil)
		if isRight := port.Circuit.Trunk == "ix0" && slices.Equal(port.Circuit.Tags, []uint16{7}); !isRight && (lost == 0 || port.Circuit.Known() || port.Note == "") {
			t.Fatalf("without the replies %b: %+v", lost, port)
		}
	}
}
