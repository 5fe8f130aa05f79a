package ngbridge_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/ngbridge"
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
		var replay ngbridge.Replay
		must(t, replay.AddText([]byte(text)))
		if got := fmt.Sprint(replay.TextShortfall()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTextOfTooManyNodesIsRefused(t *testing.T) {
	text := bytes.Repeat([]byte("Name: a Type: b ID: 1 Num hooks: 0\n"), ngbridge.MostNodes+1)
	if err := new(ngbridge.Replay).AddText(text); err == nil || !strings.Contains(err.Error(), "which is the limit") {
		t.Error(err)
	}
}
