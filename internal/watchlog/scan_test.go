package watchlog

import (
	"bytes"
	"net/netip"
	"reflect"
	"testing"
	"time"

	"pgregory.net/rapid"
)

type collector struct {
	records []Record
	damage  []error
}

func (c *collector) Record(_ int, r *Record) error {
	c.records = append(c.records, *r)
	return nil
}

func (c *collector) Damage(_ int, cause error) { c.damage = append(c.damage, cause) }

func TestAnyDescriptionStaysOneLineAndPassesItsFilter(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", `"`, `\`, `\x41`, "\xff", "é", "{", "}", "Ann", " ", "\u2028", "\ufeff", string(beat.AppendTo(nil))})
	rapid.Check(t, func(t *rapid.T) {
		want := Record{Time: time.Unix(1e9, 0).UTC(), Kind: New, Index: 7}
		for _, piece := range rapid.SliceOfN(pieces, 1, 12).Draw(t, "pieces") {
			want.Description += Text(piece)
		}
		var filter LineFilter
		var got collector
		filter.PassText(string(want.Description))
		if _, err := Scan(bytes.NewReader(want.AppendTo(nil)), &filter, &got); err != nil || !reflect.DeepEqual(got, collector{records: []Record{want}}) {
			t.Fatalf("%q was read as %+v: %v", want.Description, got, err)
		}
	})
}

func TestAFilterPassesEveryAddressOfItsPrefix(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.SampledFrom([]int{4, 16}).Draw(t, "size")
		raw := rapid.SliceOfN(rapid.SampledFrom([]byte{0, 0, 0, 1, 200}), size, size).Draw(t, "address")
		ip, _ := netip.AddrFromSlice(raw)
		var filter LineFilter
		var got collector
		filter.PassPrefix(netip.PrefixFrom(ip, rapid.IntRange(0, ip.BitLen()).Draw(t, "bits")).Masked())
		line := (&Record{Time: beat.Time, Kind: New, Holder: Holder{IP: ip}}).AppendTo(nil)
		if _, err := Scan(bytes.NewReader(line), &filter, &got); err != nil || len(got.records) != 1 {
			t.Fatalf("%v does not pass %v", filter.prefixes, ip)
		}
	})
}
