package ngrecord_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/internal/netgraph/ngrecord"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

func TestDamagedRecordings(t *testing.T) {
	record := func(cookie, command uint32, payload []byte) []byte {
		return synth.Record(nil, 1, synth.Reply(ngmsg.Question{Cookie: cookie, Command: command}, payload))
	}
	good := record(1, 2, nil)
	patch := func(at int, value byte) []byte { return slices.Concat(good[:at], []byte{value}, good[at+1:]) }
	for want, damaged := range map[string][]byte{
		"it needs 8 bytes":                    good[:7],
		"it needs 64 bytes":                   good[:63],
		"shorter than its header":             patch(4, 10),
		"version 9":                           patch(8, 9),
		"promises 1 bytes and has 0":          patch(12, 1),
		"counts 4294967295 records and holds": record(1137070366, 0x30000009, []byte{255, 255, 255, 255}),
		"NGM_NODEINFO reply has 3 bytes":      record(1137070366, 0x30000006, make([]byte, 3)),
		"does not start with a link address":  record(948105892, 2, make([]byte, 56)),
	} {
		_, err := ngrecord.FromRecording(slices.Concat(good, damaged))
		if fault, _ := errors.AsType[*parse.Error](err); fault == nil || fault.Offset != len(good) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
