package ask

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/ngarp/ngarp/internal/query/list"
	"github.com/ngarp/ngarp/internal/query/nodes"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/router"
)

func TestACostlyDetailIsReadOnlyIfItIsNamed(t *testing.T) {
	columns := func(keys ...string) render.Options { return render.Options{Columns: keys} }
	for _, c := range []struct {
		output Output
		want   router.Effort
	}{
		{Output{}, router.IfCheap},
		{Output{Options: columns("ip")}, router.Never},
		{Output{Options: columns("ip", "FIB")}, router.Always},
		{Output{Options: columns("ip"), Sort: []string{"-fib"}}, router.Always},
	} {
		if got := c.output.withDetails(router.Need{}).FIBs; got != c.want {
			t.Errorf("%+v is worth the effort %d, want %d", c.output, got, c.want)
		}
	}
}

// The router is closed, so the error tells whether it was read.
func TestAnUnknownKeyIsRefusedBeforeAnyReading(t *testing.T) {
	closed := []*router.Router{new(router.Router)}
	for _, o := range []Output{{}, {Options: render.Options{Columns: []string{"nonsense"}}}, {Sort: []string{"nonsense"}}} {
		_, listErr := List(t.Context(), closed, list.Request{}, nil, o)
		_, showErr := Show(t.Context(), closed, []string{"ngeth0"}, nil, o)
		_, nodesErr := Nodes(t.Context(), closed[0], nodes.Request{}, NodeRows, o)
		for _, err := range []error{listErr, showErr, nodesErr} {
			if valid := o.Columns == nil && o.Sort == nil; err == nil || errors.Is(err, fs.ErrClosed) != valid {
				t.Errorf("%+v gives %v", o, err)
			}
		}
	}
}
