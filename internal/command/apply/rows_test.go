package apply_test

// This file is a model of the subscriber file. It is written from the manual, and uses none of ngarp's code.

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// row has the text of each cell, by its column.
type row map[string]string

var columns = strings.Fields("circuit description interface fib kind vlanproto gateway ip mac routes limit_in limit_out state")

// cells has few values for each column, so that subscribers often take what others had.
var cells = map[string][]string{
	"circuit":     {"ix0:100.1", "ix0:100.2", "ix0:100.3", "ix0:200.1", "ix0:100", "ix0:10", "ix0:20", "ix1:100.1", "ix1:10"},
	"description": {"anna", "boris", "carla", "dmitri", "elena", "farid", ""},
	"interface":   {"", "", "cust1", "cust2", "cust3"},
	"fib":         {"0", "0", "1"},
	"kind":        {"ngeth", "ngeth", "vlan"},
	"vlanproto":   {"802.1q", "802.1q", "802.1ad"},
	"gateway": {
		"100.64.0.1/32", "100.64.0.1/32", "100.64.0.1/32 fe80::1/64", "100.64.0.2/32", "10.0.1.1/24", "10.0.1.1/25", "10.0.2.1/24 100.64.0.1/32",
		"10.0.2.1/24 2001:db8:1::1/64", "2001:db8:2::1/64", "",
	},
	"ip": {
		"100.64.1.1", "100.64.1.2", "100.64.1.3 100.64.1.4", "100.64.1.4 100.64.1.3", "100.64.1.5 2001:db8:9::2", "10.0.1.2", "10.0.1.200",
		"10.0.2.2 2001:db8:1::2", "2001:db8:2::2", "100.64.0.2", "",
	},
	"mac":       {"", "02:5b:00:00:00:01", "02:5b:00:00:00:02"},
	"routes":    {"", "", "198.18.0.0/29", "198.18.0.8/29 198.18.1.0/24", "198.18.1.0/24 2001:db8:100::/48", "2001:db8:200::/48", "10.0.1.0/24", "100.64.1.1/32"},
	"limit_in":  {"", "5M", "20M"},
	"limit_out": {"", "10M", "50M"},
	"state":     {"up", "up", "suspended"},
}

// blank has what an empty cell stands for.
var blank = row{"fib": "0", "kind": "ngeth", "vlanproto": "802.1q", "state": "up"}

// with returns a row with some columns of another.
func (r row) with(other row, some ...string) row {
	r = maps.Clone(r)
	for _, column := range some {
		r[column] = cmp.Or(other[column], blank[column])
	}
	return r
}

func (r row) place() (trunk string, tags []string) {
	trunk, rest, _ := strings.Cut(r["circuit"], ":")
	return trunk, strings.Split(rest, ".")
}

// prefixes returns the values of a list. An address is a prefix of its full length.
func (r row) prefixes(column string) (all []netip.Prefix) {
	for word := range strings.FieldsSeq(r[column]) {
		if ip, err := netip.ParseAddr(word); err == nil {
			word = fmt.Sprint(word, "/", ip.BitLen())
		}
		all = append(all, netip.MustParsePrefix(word))
	}
	return all
}

// first returns the first address of a list that is in the family of a prefix.
func (r row) first(column string, like netip.Prefix) netip.Addr {
	for _, p := range r.prefixes(column) {
		if p.Addr().Is4() == like.Addr().Is4() {
			return p.Addr()
		}
	}
	return netip.Addr{}
}

func (r row) inSubnet(ip netip.Addr) bool {
	return slices.ContainsFunc(r.prefixes("gateway"), func(gateway netip.Prefix) bool { return gateway.Contains(ip) })
}

// asKept returns a row as a router keeps it. That has no trace of an address which needs no route and no
// entry, and knows the order of addresses only by the routes that lead to the first.
func (r row) asKept() row {
	var hops, others []string
	for _, ip := range slices.SortedFunc(slices.Values(r.prefixes("ip")), netip.Prefix.Compare) {
		if slices.ContainsFunc(r.prefixes("routes"), func(to netip.Prefix) bool { return r.first("ip", to) == ip.Addr() }) {
			hops = append(hops, ip.Addr().String())
		} else if r["mac"] != "" || !r.inSubnet(ip.Addr()) {
			others = append(others, ip.Addr().String())
		}
	}
	return r.with(row{"ip": strings.Join(append(hops, others...), " ")}, "ip")
}

// whyImpossible says why no router can have all of some rows, or nothing.
func whyImpossible(rows []row) string {
	taken := map[string]bool{}
	for i, r := range rows {
		claims := []string{r["circuit"], r["interface"]}
		for _, p := range slices.Concat(r.prefixes("gateway"), r.prefixes("ip"), r.prefixes("routes")) {
			isShared := slices.Contains(r.prefixes("gateway"), p) && (p.IsSingleIP() || p.Addr().IsLinkLocalUnicast())
			if !isShared {
				claims = append(claims, fmt.Sprint(p.Masked(), " in FIB ", r["fib"]))
			}
		}
		for _, claim := range claims {
			if claim != "" && taken[claim] {
				return claim + " twice"
			}
			taken[claim] = true
		}
		for _, other := range rows {
			if why := cmp.Or(r.whyBroken(), r.whyNotBeside(other)); why != "" {
				return fmt.Sprint("row ", i, ": ", why)
			}
		}
	}
	return ""
}

func (r row) whyBroken() string {
	for _, to := range r.prefixes("routes") {
		if !r.first("ip", to).IsValid() || to.Addr().Is4() && !r.first("gateway", to).IsValid() {
			return "a route with no next hop, or no address to send from"
		}
	}
	switch {
	case r["mac"] != "" && r["ip"] == "":
		return "a MAC with no address"
	case r["kind"] == "vlan" && r["limit_in"]+r["limit_out"] != "":
		return "a limit on a vlan(4)"
	}
	return ""
}

func (r row) whyNotBeside(other row) string {
	for _, gateway := range other.prefixes("gateway") {
		if r["fib"] == other["fib"] && slices.Contains(strings.Fields(r["ip"]), gateway.Addr().String()) {
			return "an address of the router"
		}
	}
	trunk, tags := r.place()
	otherTrunk, otherTags := other.place()
	isAlike := r["vlanproto"] == other["vlanproto"] && r["kind"] == other["kind"] && len(tags) == len(otherTags)
	if trunk == otherTrunk && tags[0] == otherTags[0] && !isAlike {
		return "two uses of one outer tag"
	}
	return ""
}

// example is a router, and a file to apply to it.
type example struct {
	router, file []row
	header       []string
	prune        bool
}

// holder returns the router's subscriber whom a row of the file is for, or -1.
func (e *example) holder(r row) int {
	movedFrom := func(r row) int {
		isNamed := func(other row) bool { return other["description"] == r["description"] }
		count := func(rows []row) int { return len(rows) - len(slices.DeleteFunc(slices.Clone(rows), isNamed)) }
		if r["description"] == "" || !slices.Contains(e.header, "description") || count(e.router) != 1 || count(e.file) != 1 {
			return -1
		}
		return slices.IndexFunc(e.router, isNamed)
	}
	if at := movedFrom(r); at >= 0 {
		return at
	}
	at := slices.IndexFunc(e.router, func(other row) bool { return other["circuit"] == r["circuit"] })
	if slices.ContainsFunc(e.file, func(other row) bool { return movedFrom(other) == at }) {
		return -1
	}
	return at
}

// outcome returns the subscribers that the router should end with, and which of its own stay as they are.
func (e *example) outcome() (rows, same []row) {
	held := map[int]bool{}
	for _, r := range e.file {
		at, had := e.holder(r), blank
		if at >= 0 {
			had, held[at] = e.router[at], true
		}
		want := had.with(r, e.header...)
		want["interface"] = cmp.Or(want["interface"], had["interface"])
		rows = append(rows, want)
		if at >= 0 && maps.Equal(want.asKept(), had) {
			same = append(same, had)
		}
	}
	for at, r := range e.router {
		// A vlan(4) with no address is nobody's, and is not pruned.
		if !held[at] && (!e.prune || r["kind"] == "vlan" && r["gateway"] == "") {
			rows, same = append(rows, r), append(same, r)
		}
	}
	return rows, same
}

// mayLoseEntry reports whether a subscriber has a static entry in the subnet of another, which the kernel deletes with that subnet.
func (r row) mayLoseEntry(others []row) bool {
	return r["mac"] != "" && slices.ContainsFunc(others, func(other row) bool {
		isInside := func(ip netip.Prefix) bool { return other.inSubnet(ip.Addr()) }
		return other["circuit"] != r["circuit"] && slices.ContainsFunc(r.prefixes("ip"), isInside)
	})
}

func (e *example) whyRefused() string {
	for _, r := range e.file {
		carries := func(other row) bool {
			return other["kind"] == "vlan" && strings.HasPrefix(other["circuit"], r["circuit"]+".")
		}
		if slices.ContainsFunc(e.router, carries) {
			return "a circuit that the vlan(4) below others has"
		}
	}
	rows, _ := e.outcome()
	return whyImpossible(rows)
}

func text(header []string, rows []row) string {
	text := strings.Join(header, ",") + "\n"
	for _, r := range rows {
		var line []string
		for _, column := range header {
			line = append(line, r[column])
		}
		text += strings.Join(line, ",") + "\n"
	}
	return text
}

func (e *example) String() string {
	return fmt.Sprintf("the router:\n%sthe file, with prune=%v:\n%s", text(columns, e.router), e.prune, text(e.header, e.file))
}

// anyExample makes a router, and then a file by editing its rows. Only the last edit may make the file impossible.
func anyExample(t *rapid.T) *example {
	e := &example{header: columns, prune: rapid.Bool().Draw(t, "prune")}
	cell := func(column string) row { return row{column: rapid.SampledFrom(cells[column]).Draw(t, column)} }
	// add puts in as much of a drawn row as is possible.
	add := func(rows *[]row, whyNot func() string) {
		others, r := slices.Clone(*rows), blank.with(nil, columns...)
		for _, column := range columns {
			next := r.with(cell(column), column)
			*rows = append(slices.Clip(others), next)
			if whyNot() == "" || column == "circuit" {
				r = next
			}
		}
		*rows = append(slices.Clip(others), r)
		if whyNot() != "" {
			*rows = others
		}
	}
	for range rapid.IntRange(0, 5).Draw(t, "subscribers") {
		add(&e.router, func() string { return whyImpossible(e.router) })
	}
	for i, r := range e.router {
		e.router[i] = r.asKept()
	}
	if rapid.Bool().Draw(t, "some columns") {
		e.header = append([]string{"circuit"}, rapid.SliceOfDistinct(rapid.SampledFrom(columns[1:]), rapid.ID).Draw(t, "header")...)
	}
	e.file = slices.Clone(e.router)
	edits := rapid.IntRange(1, 8).Draw(t, "edits")
	for edit := range edits {
		before := slices.Clone(e.file)
		a, b := rapid.IntRange(0, len(e.file)).Draw(t, "row"), rapid.IntRange(0, len(e.file)).Draw(t, "other row")
		column := rapid.SampledFrom(e.header).Draw(t, "column")
		switch kind := rapid.SampledFrom([]string{"set", "set", "set", "swap", "drop"}).Draw(t, "edit"); {
		case a == len(e.file):
			add(&e.file, e.whyRefused)
		case kind == "drop":
			e.file = slices.Delete(e.file, a, a+1)
		case kind == "swap" && b < len(e.file):
			e.file[a], e.file[b] = e.file[a].with(e.file[b], column), e.file[b].with(e.file[a], column)
		default:
			e.file[a] = e.file[a].with(cell(column), column)
		}
		if e.whyRefused() != "" && (edit < edits-1 || rapid.Bool().Draw(t, "undo")) {
			e.file = before
		}
	}
	return e
}
