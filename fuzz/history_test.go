package fuzz

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/ngarp/ngarp/internal/query/history"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

var asRoutes = regexp.MustCompile(`"new","ip":"([0-9.]+)"`)

// FuzzLog checks that any log gives stays that run forward, that the answer about
// one time is a part of the whole answer, and that a file given twice adds nothing.
func FuzzLog(f *testing.F) {
	for _, name := range []string{"bras1.log", "bras1.log.0"} {
		log, err := os.ReadFile(filepath.Join(recorded.Root(), "testdata", "logs", name))
		must(f, err)
		for _, key := range []string{"100.70.0.1", "100.64.0.0/10", "dee", "ix0:100"} {
			f.Add(log, key)
			f.Add(bytes.ReplaceAll(asRoutes.ReplaceAll(log, []byte(`"routed","prefix":"$1/29"`)), []byte(`"format":1`), []byte(`"format":2`)), key)
		}
	}
	f.Fuzz(func(t *testing.T, log []byte, key string) {
		ask := func(at string, times int) []history.Stay {
			q, err := history.Prepare(history.Request{Key: key, At: at})
			for ; times > 0 && err == nil; times-- {
				err = q.AddLog("log", bytes.NewReader(log))
			}
			if err != nil {
				return nil
			}
			stays, _ := q.Answer()
			return stays
		}
		var all []history.Stay
		inProportion(t, len(log), 200, func() { all = ask("", 1) })
		if slices.ContainsFunc(all, func(s history.Stay) bool { return s.Until.Before(s.From) }) || len(ask("", 2)) != len(all) {
			t.Fatalf("stays: %v", all)
		}
		for _, s := range ask("2026-03-10T14:02:00Z", 1) {
			if !slices.ContainsFunc(all, func(other history.Stay) bool { return s.String() == other.String() }) {
				t.Fatalf("%v is not among %v", s, all)
			}
		}
	})
}
