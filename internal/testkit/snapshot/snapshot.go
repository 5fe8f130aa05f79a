// Package snapshot reads recorded and made-up routers for the tests of the
// questions, which stand above package router.
package snapshot

import (
	"testing"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/router"
)

// Recorded reads the recording that has a name.
func Recorded(tb testing.TB, name string, need router.Need) *router.Snapshot {
	tb.Helper()
	r, err := router.OpenCapture(recorded.Path(name))
	if err != nil {
		tb.Fatal(err)
	}
	return read(tb, r, need)
}

// Of reads a made-up router as a capture with a name, from which some files are left out.
func Of(tb testing.TB, name string, r *synth.Router, need router.Need, leftOut ...string) *router.Snapshot {
	tb.Helper()
	files := r.Files()
	for _, file := range leftOut {
		delete(files, file)
	}
	return OfFiles(tb, name, files, need)
}

// OfFiles reads some files as a capture with a name.
func OfFiles(tb testing.TB, name string, files map[string][]byte, need router.Need) *router.Snapshot {
	tb.Helper()
	recording := new(capture.Recording)
	if err := recording.AddBytes(name, synth.Tar(files)); err != nil {
		tb.Fatal(err)
	}
	return read(tb, router.FromSource(recording), need)
}

func read(tb testing.TB, r *router.Router, need router.Need) *router.Snapshot {
	tb.Helper()
	snap, err := r.Read(tb.Context(), need)
	if err != nil {
		tb.Fatal(err)
	}
	return snap
}
