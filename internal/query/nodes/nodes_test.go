package nodes_test

import (
	"fmt"
	"testing"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/nodes"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

func TestRows(t *testing.T) {
	r := synth.QinQ(2, 3)
	r.Named("ngeth0").Name = []byte("renamed")
	const trunk, plain, renamed = "ix0=ix0 0", "ngeth1=ngeth1 3", "ngeth0=renamed 3"
	for name, c := range map[string]struct {
		request nodes.Request
		leftOut []string
		want    []string
	}{
		"in order of interface": {want: []string{trunk, plain, renamed}},
		"all":                   {request: nodes.Request{All: true}, want: []string{trunk, plain, renamed, "root= -1", "outer101= -1"}},
		"by node":               {request: nodes.Request{Request: match.Request{Keys: []string{"ngeth0"}}}, want: []string{renamed}},
		"by interface":          {request: nodes.Request{Request: match.Request{Keys: []string{"ren*"}}}, want: []string{renamed}},
		"by circuit":            {request: nodes.Request{Request: match.Request{Circuits: []string{"ix0:101.3"}}}, want: []string{plain}},
		"no match":              {request: nodes.Request{Request: match.Request{Keys: []string{"nobody"}}}},
		"no tables":             {leftOut: []string{"arp.bin", "ndp.bin"}, want: []string{"ix0=ix0 -1", "ngeth1=ngeth1 -1", "ngeth0=renamed -1"}},
	} {
		t.Run(name, func(t *testing.T) {
			q, err := nodes.Prepare(c.request)
			if err != nil {
				t.Fatal(err)
			}
			rows, outcome, err := q.Answer(snapshot.Of(t, "r", r, q.Need(), c.leftOut...))
			if err != nil || (outcome.Status == query.StatusNegative) != (c.want == nil) {
				t.Errorf("the outcome is %+v: %v", outcome, err)
			}
			var got []string
			for _, row := range rows {
				got = append(got, fmt.Sprintf("%s=%s %d", row.Port.Node.Name, row.InterfaceName(), row.Neighbors))
			}
			recorded.Same(t, got, c.want)
		})
	}
}
