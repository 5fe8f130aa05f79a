package provision

import (
	"slices"

	"github.com/ngarp/ngarp/internal/subfile"
)

// outerTag is the first tag of some circuits on a trunk.
type outerTag struct {
	trunk string
	tag   uint16
}

// outerUse is how a row uses its outer tag.
type outerUse struct {
	isVLAN, is8021ad, hasInnerTag bool
	// isNew says that the row's circuit is not built that way yet.
	isNew bool
}

func useOf(pair *Change) outerUse {
	row := pair.Should
	return outerUse{row.IsVLAN, row.Is8021ad, len(row.Circuit.Tags) > 1, pair.writes(placing)}
}

// outers has, for each outer tag, the first row that makes each use of it.
type outers map[outerTag][]*Change

// checkOuterTag refuses a row that cannot share its outer tag with an earlier one.
func (c *comparison) checkOuterTag(pair *Change, outers outers) {
	row, use := pair.Should, useOf(pair)
	if len(row.Circuit.Tags) == 0 || pair.isForeign() {
		return
	}
	key := outerTag{row.Circuit.Trunk, row.Circuit.Tags[0]}
	for _, other := range outers[key] {
		if why := c.whyNotShared(use, useOf(other)); why != "" {
			c.faults.Add(row.Line, subfile.Circuit, "row %d has %v, and %s", other.Should.Line, other.Should.Circuit, why)
			return
		}
	}
	if !slices.ContainsFunc(outers[key], func(other *Change) bool { return useOf(other) == use }) {
		outers[key] = append(outers[key], pair)
	}
}

func (c *comparison) whyNotShared(a, b outerUse) string {
	// A list from billing has no kind or vlanproto, so its new customers have the defaults, which are no fault of the list.
	isMeant := func(column subfile.Columns) bool { return c.file.Columns.Has(column) || a.isNew && b.isNew }
	switch {
	case !a.isNew && !b.isNew:
	case a.is8021ad != b.is8021ad && isMeant(subfile.VLANProto):
		return "an outer tag has only one vlanproto, since the kernel does not tell their frames apart"
	case a.isVLAN != b.isVLAN && isMeant(subfile.Kind):
		return "an outer tag serves only one kind, since an ngeth takes the frames from a vlan(4)"
	case a.hasInnerTag != b.hasInnerTag:
		return "a tag cannot both end a circuit and carry others"
	}
	return ""
}
