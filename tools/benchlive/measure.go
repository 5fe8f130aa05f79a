//go:build freebsd

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/testkit/lab"
)

// bench is one run of the benchmark.
type bench struct {
	ctx                          context.Context
	runs, size                   int
	trunk                        string
	ngarp, earlier, self, folder string
	lab                          *lab.Lab
}

// entrant is one command in a race.
type entrant struct {
	label string
	argv  []string
	// rows reduces the output to what all entrants must agree on; nil if it has none.
	rows func(output string) []string
	once bool // once marks a command that is too slow to repeat, or cannot be repeated.
	// status is an exit status that is as good as 0.
	status int

	repeats int // repeats is how many runs in a row make one timing.
	times   []time.Duration
	system  time.Duration
	peak    string
}

// race runs the entrants in turn, and prints how many times faster than the first each is.
func (b *bench) race(entrants ...*entrant) {
	var agreed []string
	for _, e := range entrants {
		// The run whose rows are checked also warms the caches.
		output := b.time(e, true)
		if !e.once {
			e.repeats, e.times = repeatsFor(e.times), nil
			b.weigh(e)
		}
		if e.rows == nil || b.lab.Err() != nil {
			continue
		}
		rows := e.rows(output)
		if agreed == nil {
			agreed = rows
		}
		if !slices.Equal(rows, agreed) || len(rows) == 0 {
			b.lab.Do(fmt.Errorf("%s gave %d rows, which differ from the %d of %s", e.label, len(rows), len(agreed), entrants[0].label))
		}
	}
	for range b.runs {
		for _, e := range entrants {
			if !e.once {
				b.time(e, false)
			}
		}
	}
	b.print(entrants...)
}

func (b *bench) print(entrants ...*entrant) {
	if b.lab.Err() != nil {
		return
	}
	for _, e := range entrants {
		fmt.Printf("  %-44s %9.4f s %9.2fx %4.0f%% in the kernel%s\n", e.label, e.median().Seconds(),
			e.speedup(entrants[0]), 100*e.kernelShare(), e.peak)
	}
	fmt.Println()
}

func (e *entrant) median() time.Duration {
	return slices.Sorted(slices.Values(e.times))[len(e.times)/2]
}

// speedup is the median of the ratios within each round, so that a machine whose
// speed drifts still gives a steady figure.
func (e *entrant) speedup(over *entrant) float64 {
	ratios := make([]float64, len(e.times))
	for i, t := range e.times {
		ratios[i] = over.times[min(i, len(over.times)-1)].Seconds() / t.Seconds()
	}
	slices.Sort(ratios)
	return ratios[len(ratios)/2]
}

func (e *entrant) kernelShare() float64 {
	var total time.Duration
	for _, t := range e.times {
		total += t
	}
	return e.system.Seconds() / total.Seconds()
}

// repeatsFor fills about half a second. This program is large, and forking it takes
// milliseconds, which would count for much of a short command's time. A shell is small.
func repeatsFor(warmUp []time.Duration) int {
	if len(warmUp) == 0 {
		return 0
	}
	return int(time.Second / 2 / warmUp[0])
}

const repeatScript = `n=$0 good=$1; shift; while [ $((n -= 1)) -ge 0 ]; do "$@" || { s=$?; [ $s = $good ] || exit $s; }; done`

// run runs a command that ends with the entrant's exit status.
func (e *entrant) run(cmd *exec.Cmd) error {
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != e.status {
		return fmt.Errorf("%s: %w", e.label, err)
	}
	return nil
}

// time takes one timing. The command's output goes to /dev/null unless it is wanted.
func (b *bench) time(e *entrant, wantOutput bool) string {
	if b.lab.Err() != nil {
		return ""
	}
	var output strings.Builder
	argv, runs := e.argv, time.Duration(max(e.repeats, 1))
	if e.repeats > 1 {
		argv = append([]string{"sh", "-c", repeatScript, strconv.Itoa(e.repeats), strconv.Itoa(e.status)}, argv...)
	}
	cmd := exec.CommandContext(b.ctx, argv[0], argv[1:]...)
	cmd.Stderr = os.Stderr
	if wantOutput {
		cmd.Stdout = &output
	}
	start := time.Now()
	if err := e.run(cmd); err != nil {
		b.lab.Do(err)
		return ""
	}
	if len(e.times) == 0 {
		e.system = 0
	}
	e.times, e.system = append(e.times, time.Since(start)/runs), e.system+cmd.ProcessState.SystemTime()/runs
	return output.String()
}

// weigh finds a command's peak memory. It goes through time(1), because a child
// of this program would start with this program's peak.
func (b *bench) weigh(e *entrant) {
	var report strings.Builder
	cmd := exec.CommandContext(b.ctx, "time", append([]string{"-l"}, e.argv...)...)
	cmd.Stderr = &report
	b.lab.Do(e.run(cmd))
	for line := range strings.Lines(report.String()) {
		if number, found := strings.CutSuffix(strings.TrimSpace(line), "maximum resident set size"); found {
			kibibytes, err := strconv.Atoi(strings.TrimSpace(number))
			b.lab.Do(err)
			e.peak = fmt.Sprintf(", %.1f MiB", float64(kibibytes)/1024)
		}
	}
}
