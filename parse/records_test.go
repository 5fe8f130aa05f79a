package parse_test

import (
	"bytes"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

func TestInterfaceRecordsAndTheirNewCounters(t *testing.T) {
	r := synth.QinQ(2, 0)
	older := r.InterfaceDump()
	r.Named("ngeth0").Counters.OutBytes, r.Named("ngeth1").MTU = 7, 1400
	newer, at, count := r.InterfaceDump(), 0, 0
	for index, records := range parse.InterfaceRecords(newer) {
		model := r.Interfaces[count]
		counters, same := parse.NewCounters(older[at:at+len(records)], records)
		if index != model.Index || !bytes.HasPrefix(newer[at:], records) || same != (model.MTU == 1500) || counters != model.Counters {
			t.Errorf("%s has index %d and %+v; same: %t", model.Name, index, counters, same)
		}
		at, count = at+len(records), count+1
	}
	if at != len(newer) || count != len(r.Interfaces) {
		t.Errorf("%d interfaces took %d of %d bytes", count, at, len(newer))
	}
}

func TestAnInterfacesHeadAgreesWithTheModel(t *testing.T) {
	r := synth.QinQ(2, 0)
	models := r.Interfaces
	for s := parse.NewScanner(r.InterfaceDump(), parse.Auto); s.Next(); {
		var want parse.Interface
		if s.Kind() == parse.KindInterface {
			want, models = models[0].Interface, models[1:]
		}
		if index, flags := s.InterfaceHead(); index != want.Index || flags != want.Flags {
			t.Errorf("the message at %d has index %d and flags %v, not those of %+v", s.Offset(), index, flags, want)
		}
	}
	if len(models) > 0 {
		t.Errorf("%d interfaces were not found", len(models))
	}
}
