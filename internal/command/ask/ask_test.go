package ask

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/ngarp/ngarp/internal/query/list"
	"github.com/ngarp/ngarp/internal/query/nodes"
	"github.com/ngarp/ngarp/internal/query/show"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/router"
)

func TestACostlyDetailIsReadOnlyIfItIsNamed(t *testing.T) {
	columns := func(keys ...string) render.Options { return render.Options{Columns: keys} }
	for _, c := range []struct {
		output Output
		want   source.Effort
	}{
		{Output{}, source.IfCheap},
		{Output{Options: columns("ip")}, source.Never},
		{Output{Options: columns("ip", "FIB")}, source.Always},
		{Output{Options: columns("ip"), Sort: []string{"-fib"}}, source.Always},
	} {
		var spy planSpy
		_, err := List(t.Context(), []*router.Router{router.FromSource(&spy)}, list.Request{}, nil, c.output)
		if !errors.Is(err, errOnlyThePlan) || spy.plan.FIBs != c.want {
			t.Errorf("%+v is worth the effort %d, want %d: %v", c.output, spy.plan.FIBs, c.want, err)
		}
	}
}

// planSpy is a source that notes what it is asked for, and gives nothing.
type planSpy struct{ plan source.Plan }

var errOnlyThePlan = errors.New("only the plan is of interest")

func (s *planSpy) Read(plan source.Plan) (source.Tables, source.Lookups, error) {
	s.plan = plan
	return source.Tables{}, nil, errOnlyThePlan
}

// The router is closed, so the error tells whether it was read.
func TestAnUnknownKeyIsRefusedBeforeAnyReading(t *testing.T) {
	closed := []*router.Router{new(router.Router)}
	for _, o := range []Output{{}, {Options: render.Options{Columns: []string{"nonsense"}}}, {Sort: []string{"nonsense"}}} {
		_, listErr := List(t.Context(), closed, list.Request{}, nil, o)
		_, showErr := Show(t.Context(), closed, show.Request{Keys: []string{"ngeth0"}}, nil, o)
		_, nodesErr := Nodes(t.Context(), closed, nodes.Request{}, NodeRows, o)
		for _, err := range []error{listErr, showErr, nodesErr} {
			if valid := o.Columns == nil && o.Sort == nil; err == nil || errors.Is(err, fs.ErrClosed) != valid {
				t.Errorf("%+v gives %v", o, err)
			}
		}
	}
}
