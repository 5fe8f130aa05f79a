package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

func runQuietly(tb testing.TB, args ...string) {
	s := &session{stdout: io.Discard, stderr: io.Discard}
	if status := s.run(append([]string{"ngarp"}, args...)); status > 1 {
		tb.Fatalf("%v: status %d", args, status)
	}
}

func TestNoFormatAllocatesPerRow(t *testing.T) {
	few, many := t.TempDir(), t.TempDir()
	must(t, synth.WriteFolder(few, synth.QinQ(100, 10).Files()))
	must(t, synth.WriteFolder(many, synth.QinQ(100, 110).Files()))
	for _, command := range []string{"list", "list -o json", "list -o jsonl", "list -o csv", "list -i ngeth* --sort mac", "arp -an", "arp -an --libxo json", "show", "show --summary"} {
		allocations := func(folder string) float64 {
			return testing.AllocsPerRun(2, func() { runQuietly(t, append(strings.Fields(command), "--from", folder)...) })
		}
		if a, b := allocations(few), allocations(many); b > a+100+raceAllocations {
			t.Errorf("%s: 10,000 more rows take %v more allocations", command, b-a)
		}
	}
}

func BenchmarkRecording(b *testing.B) {
	for _, command := range []string{"list", "list -4 --no-netgraph", "list 100.64.93.194", "arp -an", "nodes", "check", "show"} {
		b.Run(command, func(b *testing.B) {
			args := append(strings.Fields(command), "--from", recorded.Path("qinq-12003"))
			b.ReportAllocs()
			for b.Loop() {
				runQuietly(b, args...)
			}
		})
	}
}

// BenchmarkMetrics runs metrics, or show of everybody, and list in turn on 12,003 interfaces, so that
// both meet the same load. The recording is unpacked first, since the time to
// inflate it would be the same for both and hide the difference.
func BenchmarkMetrics(b *testing.B) {
	folder, files := b.TempDir(), map[string][]byte{}
	for _, name := range strings.Fields("arp.bin ndp.bin iflist.bin netgraph.bin links.json meta.json") {
		files[name] = recorded.File(b, "qinq-12003", name)
	}
	must(b, synth.WriteFolder(folder, files))
	for _, command := range []string{"metrics", "metrics --per-subscriber", "show", "show --summary", "show --status down"} {
		b.Run(command, func(b *testing.B) {
			var elapsed [2]time.Duration
			for b.Loop() {
				for i, command := range []string{"list", command} {
					runtime.GC() // Neither command is to pay for the other's garbage.
					start := time.Now()
					runQuietly(b, append(strings.Fields(command), "--from", folder)...)
					elapsed[i] += time.Since(start)
				}
			}
			b.ReportMetric(float64(elapsed[1])/float64(b.N), "ns/op")
			b.ReportMetric(elapsed[1].Seconds()/elapsed[0].Seconds(), "x-list")
		})
	}
}

// scaleInterfaces is the sizes of two routers. The larger uses every interface index that there is.
var scaleInterfaces = []int{6553, 65533}

// BenchmarkScale compares a router of a million entries with one of a tenth its size.
func BenchmarkScale(b *testing.B) {
	compareSizes(b, func(interfaces int) *synth.Router { return synth.QinQ(interfaces, 15) }, map[string]string{
		"list": "list --from DIR", "capture": "capture - --from DIR", "inspect": "inspect DIR", "diff": "diff DIR DIR", "check": "check --from DIR",
	})
}

// BenchmarkSubscribers does the same for a router of a million routes.
func BenchmarkSubscribers(b *testing.B) {
	var routed strings.Builder
	for i := range 500 {
		fmt.Fprintf(&routed, " --route 20.%d.%d.1", i/256, i%256)
	}
	compareSizes(b, func(interfaces int) *synth.Router { return synth.ISP(interfaces, 16) }, map[string]string{
		"show-one": "show acct-77 --from DIR", "show-all": "show ix0: -o jsonl --from DIR", "diff": "diff --by subscriber DIR DIR",
		"check": "check --from DIR", "route-500": "list --from DIR" + routed.String(),
	})
}

// BenchmarkSubscriberFile does the same for export, and for a comparison with the file that it writes.
func BenchmarkSubscriberFile(b *testing.B) {
	folder := b.TempDir()
	routerOf := func(interfaces int) *synth.Router {
		r := synth.ISP(interfaces, 1)
		for _, ifc := range r.Interfaces[2:] {
			r.Shape(ifc, 5_000_000, 50_000_000)
		}
		must(b, os.WriteFile(filepath.Join(folder, fmt.Sprint(interfaces)), []byte(on(r, "export").stdout), 0o600))
		return r
	}
	compareSizes(b, routerOf, map[string]string{
		"export": "export --from DIR", "dry-run": "apply --dry-run --from DIR " + filepath.Join(folder, "SIZE"), "show": "show --from DIR",
	})
}

// compareSizes runs each command, in which DIR stands for the router and SIZE for its size, on both sizes in turn.
func compareSizes(b *testing.B, routerOf func(interfaces int) *synth.Router, commands map[string]string) {
	var folders []string
	for _, interfaces := range scaleInterfaces {
		folders = append(folders, b.TempDir())
		must(b, synth.WriteFolder(folders[len(folders)-1], routerOf(interfaces).Files()))
	}
	program := build(b)
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		command := commands[name]
		b.Run(name, func(b *testing.B) {
			var seconds, peak [2]float64
			for b.Loop() {
				for i, folder := range folders {
					line := strings.NewReplacer("DIR", folder, "SIZE", fmt.Sprint(scaleInterfaces[i])).Replace(command)
					elapsed, bytes := measure(b, program, strings.Fields(line))
					seconds[i], peak[i] = seconds[i]+elapsed.Seconds(), bytes
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(seconds[1]/float64(b.N), "s")
			b.ReportMetric(seconds[1]/seconds[0], "x-time")
			if peak[0] > 0 {
				b.ReportMetric(peak[1]/peak[0], "x-memory")
				b.ReportMetric(peak[1]/(1<<20), "MiB")
				b.ReportMetric(folderSize(b, folders[1])/(1<<20), "MiB-input")
			}
		})
	}
}

func build(b *testing.B) string {
	program := filepath.Join(b.TempDir(), "ngarp.exe")
	if out, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return program
}

// measure runs a whole process. Its peak memory is known where GNU time is
// installed; a direct child would count this process's memory as its own.
func measure(b *testing.B, program string, args []string) (elapsed time.Duration, peakBytes float64) {
	cmd := exec.Command(program, args...)
	if _, err := exec.LookPath("time"); err == nil && runtime.GOOS == "linux" {
		cmd = exec.Command("time", append([]string{"-f", "%M", program}, args...)...)
	}
	var stderr strings.Builder
	cmd.Stderr = &stderr
	start := time.Now()
	must(b, cmd.Run())
	elapsed = time.Since(start)
	if words := strings.Fields(stderr.String()); len(words) > 0 {
		_, _ = fmt.Sscan(words[len(words)-1], &peakBytes)
	}
	return elapsed, peakBytes * 1024
}

func folderSize(b *testing.B, folder string) (size float64) {
	entries, err := os.ReadDir(folder)
	must(b, err)
	for _, entry := range entries {
		info, err := entry.Info()
		must(b, err)
		size += float64(info.Size())
	}
	return size
}
