package ngbridge_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
)

func TestAHookHasItsTagInAnyOrderOfAsking(outer *testing.T) {
	const firstTag, subscribers = 2, 30
	r := synth.QinQ(subscribers, 0)
	hooks := map[uint16]string{}
	for _, ifc := range r.Interfaces[2:] {
		hooks[ifc.Circuit.Tags[1]] = ifc.Node.Hooks[0].PeerHook
	}
	rapid.Check(outer, func(t *rapid.T) {
		g := ngbridge.New(&synth.Conn{Router: r}, nil)
		node := g.Links(g.Nodes()[len(r.Nodes)-1])[0].Peer
		for _, want := range rapid.SliceOf(rapid.Uint16Range(0, firstTag+subscribers+2)).Draw(t, "tags") {
			hook, filtered := hooks[want]
			if !filtered {
				hook, want = fmt.Sprint("absent", want), 0
			}
			if tag, ok := g.Tag(node, hook); tag != want || ok != filtered {
				t.Fatalf("hook %s has tag %d, %v", hook, tag, ok)
			}
		}
	})
}
