package keyindex

import (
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
