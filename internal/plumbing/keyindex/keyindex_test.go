package keyindex

import (
	"encoding/binary"
	"testing"

	"pgregory.net/rapid"
)

func TestItActsAsAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.StringMatching(`[a-e]{0,3}`)
		keys := rapid.SliceOfN(key, 0, 300).Draw(t, "keys")
		x := New(len(keys))
		// Without the hash's bits in a slot, only the comparison of keys is left.
		for _, mask := range []uint32{x.positionMask, 1<<32 - 1} {
			x.positionMask = mask
			x.Reset(func(b []byte, at int) []byte { return append(b, keys[at]...) })
			want := map[string]int{}
			for at, key := range keys {
				wantAt, wantHeld := want[key]
				if got, held := x.Put(at); held != wantHeld || held && got != wantAt {
					t.Fatalf("Put(%d) = %d, %v, want %d, %v", at, got, held, wantAt, wantHeld)
				}
				if key != "" {
					want[key] = at
				}
			}
			for _, key := range rapid.SliceOf(key).Draw(t, "questions") {
				wantAt, wantHeld := want[key]
				if got, held := x.Get([]byte(key)); held != wantHeld || held && got != wantAt {
					t.Fatalf("Get(%q) = %d, %v, want %d, %v", key, got, held, wantAt, wantHeld)
				}
			}
		}
	})
}

// BenchmarkAgainstAMap indexes a million entries by a key as long as an address
// with its circuit, and then looks each one up.
func BenchmarkAgainstAMap(b *testing.B) {
	const length = 1_000_000
	keyOf := func(key []byte, at int) []byte {
		return binary.BigEndian.AppendUint32(append(key, "trunk0:100.11 ip"...), uint32(at))
	}
	var key []byte
	findAll := func(b *testing.B, get func([]byte) int) {
		for at := range length {
			key = keyOf(key[:0], at)
			if got := get(key); got != at {
				b.Fatalf("found item %d, want %d", got, at)
			}
		}
	}
	b.Run("keyindex", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			x := New(length)
			x.Reset(keyOf)
			for at := range length {
				x.Put(at)
			}
			findAll(b, func(key []byte) int {
				at, _ := x.Get(key)
				return at
			})
		}
	})
	b.Run("map", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			m := make(map[string]int32, length)
			for at := range length {
				key = keyOf(key[:0], at)
				m[string(key)] = int32(at)
			}
			findAll(b, func(key []byte) int { return int(m[string(key)]) })
		}
	})
}
