package fuzz

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

// The properties are worth as much as the encoder, so it must write what real kernels did.
func TestEncoderWritesTheRecordedBytes(t *testing.T) {
	for _, name := range recorded.Names(t, "") {
		var meta struct {
			Arch      string
			OSRelDate int
		}
		must(t, json.Unmarshal(recorded.File(t, name, "meta.json"), &meta))
		layout := synth.AMD64
		if meta.Arch == "i386" {
			layout = synth.I386
		} else if meta.OSRelDate < 1100000 {
			layout = synth.OldAMD64
		}
		compared := 0
		for _, file := range []string{"arp.bin", "ndp.bin", "iflist.bin"} {
			s := parse.NewScanner(recorded.File(t, name, file), parse.Auto)
			for s.Next() {
				// Before 14, the padding of an address record holds whatever was in the buffer.
				if s.Kind() == parse.KindAddress && meta.OSRelDate < 1400000 {
					continue
				}
				if again := encodeAgain(layout, &s); !bytes.Equal(again, s.Bytes()) {
					t.Fatalf("%s/%s at %d:\n got %x\nwant %x", name, file, s.Offset(), again, s.Bytes())
				}
				compared++
			}
			must(t, s.Err())
		}
		if compared < 30 {
			t.Errorf("%s: only %d records were compared", name, compared)
		}
	}
}

func encodeAgain(layout synth.Layout, s *parse.Scanner) []byte {
	msg, le := s.Bytes(), binary.LittleEndian
	switch s.Kind() {
	case parse.KindNeighbor:
		return layout.AppendNeighbor(nil, s.Neighbor())
	case parse.KindAddress:
		return layout.AppendAddress(nil, s.Address(), le.Uint32(msg[8:]), msg[4]&0x80 != 0)
	default:
		data := msg[16:]
		return layout.AppendInterface(nil, s.Interface(), s.Counters(), synth.Undecoded{
			Spare: le.Uint16(msg[14:]), HWAssist: le.Uint64(data[120:]), LastChange: [16]byte(data[136:]),
			Drops: [2]uint64{le.Uint64(data[104:]), le.Uint64(data[112:])},
		})
	}
}
