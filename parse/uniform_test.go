package parse_test

import (
	"slices"
	"testing"

	"github.com/ngarp/ngarp/parse"
)

func TestADumpIsUniformOnlyIfEveryRecordIsWholeAndAlike(t *testing.T) {
	const versionAt, typeAt = 2, 3
	for kind, c := range map[string]struct {
		record    []byte
		isUniform func([]byte) bool
	}{
		"neighbors":  {arpRecord, func(dump []byte) bool { return parse.NewUniformNeighbors(dump) != nil }},
		"interfaces": {ifRecord, func(dump []byte) bool { return parse.NewUniformInterfaces(dump) != nil }},
	} {
		whole := slices.Repeat(c.record, 100)
		if !c.isUniform(whole) {
			t.Errorf("alike %s are refused", kind)
		}
		for name, dump := range map[string][]byte{
			"nothing":               nil,
			"a cut dump":            whole[:len(whole)-1],
			"a damaged record":      slices.Concat(whole, patched(c.record, versionAt, 0), whole),
			"another length":        slices.Concat(whole, ndpRecord, whole),
			"events, and not dumps": slices.Repeat(patched(c.record, typeAt, byte(parse.TypeAdd)), 2),
		} {
			if c.isUniform(dump) {
				t.Errorf("%s: it accepts %s", kind, name)
			}
		}
	}
}

func TestSkippingWithinARunOfAlikeInterfaces(t *testing.T) {
	s := parse.NewScanner(slices.Repeat(ifRecord, 4), parse.LP64)
	s.Next()
	shown := 0
	s.SkipInterfaces(func(uint16, parse.InterfaceFlags) bool { shown++; return shown == 3 })
	if !s.Next() || s.Offset() != 3*len(ifRecord) || s.Kind() != parse.KindInterface || s.Next() || s.Err() != nil {
		t.Errorf("it stands at %d: %v", s.Offset(), s.Err())
	}
}
