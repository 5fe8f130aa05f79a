package show_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/query/history"
	"github.com/ngarp/ngarp/internal/query/show"
)

func TestAnUnconfirmedNameProvesNoRedial(t *testing.T) {
	at := func(second int64) time.Time { return time.Unix(1_800_000_000+second, 0) }
	for name, next := range map[string]history.Stay{
		"at a rotation":             {From: at(60), Until: at(80)},
		"after the last confirming": {From: at(55), Until: at(55), Proof: history.Glimpsed},
	} {
		p := show.Past{
			Now: at(90), Heard: []history.Span{{From: at(0), Until: at(60)}, {From: at(60), Until: at(90)}},
			Stays: map[string][]history.Stay{"ann": {{From: at(0), Until: at(50)}, next}},
		}
		if got := p.LastSeen("ann"); !strings.HasSuffix(got, "at least 1 session in the last day") {
			t.Errorf("%s: %s", name, got)
		}
	}
}
