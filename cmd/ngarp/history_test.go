//go:build linux

package main

import (
	"bufio"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/watchlog"
)

// writeBusyLog writes the log of a server whose 12,000 sessions come and go, four events a second.
func writeBusyLog(b *testing.B, path string, events int) {
	const sessions, eventsToABeat = 12_000, 8
	file, err := os.Create(path)
	if err != nil {
		b.Fatal(err)
	}
	out, now := bufio.NewWriter(file), time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	// The writer keeps its first error, which Flush returns.
	write := func(r watchlog.Record) { _, _ = out.Write(r.AppendTo(out.AvailableBuffer())) }
	write(watchlog.Record{Time: now, Kind: watchlog.Start, Format: watchlog.Version, Router: "bras1"})
	for i := range events {
		n, round := i%sessions, i/sessions
		r := watchlog.Record{
			Since: now, Time: now.Add(250 * time.Millisecond), Kind: [...]watchlog.Kind{watchlog.New, watchlog.Gone}[round%2],
			Index: uint16(n + 1), State: "peer", Transport: "pppoe", FIB: new(uint16), Source: "event",
			Holder: watchlog.Holder{
				IP: netip.AddrFrom4([4]byte{100, 70, byte(n >> 8), byte(n)}), Interface: watchlog.Text(fmt.Sprint("ng", n)),
				Description: watchlog.Text(fmt.Sprint("user", (n+round/2)%sessions)), Trunk: "ix0", Tags: []uint16{400, 7},
			},
		}
		write(r)
		now = r.Time
		if i%eventsToABeat == 0 {
			write(watchlog.Record{Time: now, Kind: watchlog.Beat, Confirmed: now.Truncate(time.Minute)})
		}
	}
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
	file.Close()
}

// BenchmarkHistory runs history and grep -c in turn over ten million events, which take 2.5 GB of disk.
func BenchmarkHistory(b *testing.B) {
	folder := b.TempDir()
	log, program := filepath.Join(folder, "log"), filepath.Join(folder, "ngarp")
	writeBusyLog(b, log, 10_000_000)
	measure := func(argv ...string) (cpu time.Duration, peakKiB int64) {
		cmd := exec.Command(argv[0], argv[1:]...)
		// The output is kept, because grep stops at the first match if it goes to /dev/null.
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v: %v: %s", argv, err, out)
		}
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // It has 32 bits on some systems.
	}
	measure("go", "build", "-o", program, ".")
	// This prefix has 106,000 stays, which is as many as are ever held in memory.
	b.Run("largest", func(b *testing.B) {
		for b.Loop() {
			_, peak := measure(program, "history", "100.70.0.0/24", log, "--at", "2026-03-01T00:30:00Z")
			b.ReportMetric(float64(peak)/1024, "peak-MiB")
		}
	})
	for _, key := range []string{"100.70.20.123", "user5243"} {
		b.Run(key, func(b *testing.B) {
			var ours, greps time.Duration
			var peak int64
			for b.Loop() {
				grep, _ := measure("grep", "-c", "-F", key, log)
				cpu, memory := measure(program, "history", key, log)
				ours, greps, peak = ours+cpu, greps+grep, max(peak, memory)
			}
			b.ReportMetric(ours.Seconds()/float64(b.N), "s/history")
			b.ReportMetric(ours.Seconds()/greps.Seconds(), "times-grep")
			b.ReportMetric(float64(peak)/1024, "peak-MiB")
		})
	}
}
