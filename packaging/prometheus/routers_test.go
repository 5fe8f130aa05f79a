// Package prometheus_test holds the alert rules and the dashboard in this folder to
// what ngarp really writes.
package prometheus_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/query/metrics"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

type files = map[string][]byte

// mishaps are the faults that no recording has. One is named after a recording, as in bras-without-sessions.
var mishaps = map[string]func(files){
	"-without-arp":      func(f files) { delete(f, "arp.bin") },
	"-without-sessions": func(f files) { f["iflist.bin"] = withoutSessions(f["iflist.bin"], math.MaxInt) },
	"-less-3-sessions":  func(f files) { f["iflist.bin"] = withoutSessions(f["iflist.bin"], 3) },
	"-less-100-entries": func(f files) { f["arp.bin"] = withoutRecords(f["arp.bin"], 100) },
	// Each session's way down leads through an ng_ppp node, whose type is renamed here.
	"-with-unknown-nodes": func(f files) {
		f["netgraph.bin"] = bytes.ReplaceAll(f["netgraph.bin"], []byte("\x00ppp\x00"), []byte("\x00odd\x00"))
	},
}

// withoutRecords drops the first records of a dump.
func withoutRecords(dump []byte, count int) []byte {
	s := parse.NewScanner(dump, parse.Auto)
	for range count + 1 {
		s.Next()
	}
	return dump[s.Offset():]
}

// withoutSessions drops the first sessions' interfaces, and their addresses, from an interface list.
func withoutSessions(list []byte, count int) (rest []byte) {
	inSession := false
	for s := parse.NewScanner(list, parse.Auto); s.Next(); {
		if s.Kind() == parse.KindInterface {
			inSession = count > 0 && s.Interface().Type == parse.IfVirtual
			if inSession {
				count--
			}
		}
		if !inSession {
			rest = append(rest, s.Bytes()...)
		}
	}
	return rest
}

// oneSwitch returns a router with twenty fresh entries under one tag. Its state is
// "standby", or says what came of probes: "answering" or "cut".
func oneSwitch(state string) files {
	const subscribers, sample = 20, 8
	var links []string
	for i := range subscribers {
		facts := fmt.Sprintf(`"probes": [{"ip": "10.0.%d.2"}]`, i)
		switch {
		case state == "standby":
			facts = fmt.Sprintf(`"carp": [{"ip": "10.0.%d.1", "vhid": 1, "state": "backup"}]`, i)
		case i >= sample:
			continue
		case state == "answering":
			facts = fmt.Sprintf(`"probes": [{"ip": "10.0.%d.2", "mac": "02:5b:00:00:%02x:00"}]`, i, i)
		}
		links = append(links, fmt.Sprintf(`{"name": {"hex": "%x"}, %s}`, fmt.Sprint("ngeth", i), facts))
	}
	f := synth.QinQ(subscribers, 1).Files()
	f["links.json"] = []byte("[" + strings.Join(links, ",") + "]")
	delete(f, "routes.bin")
	return f
}

// metricsOf returns the output on a recording, which may have a mishap, or for "failed" that of no reading.
func metricsOf(t *testing.T, name string) string {
	if name == "failed" {
		return textOf(t, ask.FailedMetrics(errors.New("no reading")))
	}
	if state, found := strings.CutPrefix(name, "switch-"); found {
		return metricsOfFiles(t, oneSwitch(state))
	}
	if fault, found := strings.CutPrefix(name, "drill-"); found {
		return metricsAt(t, filepath.Join(recorded.Root(), "testdata", "drill", fault+".tgz"))
	}
	for suffix, apply := range mishaps {
		if recording, found := strings.CutSuffix(name, suffix); found {
			f := files{}
			for _, file := range strings.Fields("arp.bin ndp.bin iflist.bin netgraph.bin links.json meta.json") {
				f[file] = recorded.File(t, recording, file)
			}
			apply(f)
			return metricsOfFiles(t, f)
		}
	}
	return metricsAt(t, recorded.Path(name))
}

func metricsOfFiles(t *testing.T, f files) string {
	folder := t.TempDir()
	must(t, synth.WriteFolder(folder, f))
	return metricsAt(t, folder)
}

func metricsAt(t *testing.T, path string) string {
	r, err := router.OpenCapture(path)
	must(t, err)
	report, err := ask.Metrics(t.Context(), r, metrics.Options{PerSubscriber: true}, ask.Output{})
	must(t, err)
	must(t, errors.Join(report.Faults...))
	return textOf(t, report)
}

func textOf(t *testing.T, report *ask.Report) string {
	var text strings.Builder
	must(t, report.Rows.Print(&text, render.Options{}))
	return text.String()
}

func readText(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	must(t, err)
	return strings.ReplaceAll(string(text), "\r", "")
}

func writeText(t *testing.T, path, text string) {
	const mode fs.FileMode = 0o644
	must(t, os.WriteFile(path, []byte(text), mode))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
