package ngctl_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/netgraph/ngctl"
	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

func TestTextIsHeldToItsCount(t *testing.T) {
	whole := string(recorded.File(t, "edge", "ngctl-list.txt"))
	lines := strings.SplitAfter(whole, "\n")
	start := strings.Join(lines[:20], "")
	for text, want := range map[string]string{
		whole:                        "<nil>",
		strings.Join(lines[1:5], ""): "<nil>",
		start:                        "line 1: the text counts 35 nodes, but lists only 19",
		start + whole:                "line 1: the text counts 35 nodes, but lists only 19",
		whole + start:                "line 37: the text counts 35 nodes, but lists only 19",
	} {
		listing, err := ngctl.Parse([]byte(text))
		if got := fmt.Sprint(listing.Shortfall); got != want || err != nil {
			t.Errorf("got %s, want %s: %v", got, want, err)
		}
	}
}

func TestTextOfTooManyNodesIsRefused(t *testing.T) {
	text := bytes.Repeat([]byte("Name: a Type: b ID: 1 Num hooks: 0\n"), ngmsg.MostNodes+1)
	if _, err := ngctl.Parse(text); err == nil || !strings.Contains(err.Error(), "which is the limit") {
		t.Error(err)
	}
}
