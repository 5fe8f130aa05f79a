package part_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/ngarp/ngarp/internal/part"
)

func TestEveryPartHasAName(t *testing.T) {
	if got, want := part.All.String(), "arp,ndp,interfaces,graph,links,routes,clocks"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := part.Neighbors.Prose(), "the ARP table and the NDP table"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := part.Circuits.Each(); !slices.Equal(got, []part.Set{part.Interfaces, part.Graph, part.Links}) {
		t.Errorf("circuits are made of %v", got)
	}
}

func TestASetIsAsWellKnownAsItsWorstPart(t *testing.T) {
	cut, unsaved := errors.New("cut"), errors.New("unsaved")
	var gaps part.Gaps
	gaps.Add(part.Graph, part.Absent, part.NotSaved, unsaved)
	gaps.Damage(part.ARP, cut)
	gaps.Damage(part.NDP, nil)
	for parts, want := range map[part.Set]part.Extent{
		0: part.Whole, part.NDP: part.Whole, part.Neighbors: part.Partial, part.Circuits: part.Absent, part.All: part.Absent,
	} {
		if got := gaps.Extent(parts); got != want || gaps.Whole(parts) != (want == part.Whole) || gaps.Has(parts) != (want != part.Absent) {
			t.Errorf("%q is %v, want %v", parts, got, want)
		}
	}
	if reason := gaps.Reason(part.Neighbors); !errors.Is(reason, cut) || errors.Is(reason, unsaved) || gaps.Reason(part.NDP) != nil {
		t.Errorf("the reason for the neighbors is %v", reason)
	}
	if faults := gaps.Faults(); !slices.Equal(faults, []error{cut}) {
		t.Errorf("only damage is a fault, but the faults are %v", faults)
	}
}
