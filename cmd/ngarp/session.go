package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/plumbing/terminal"
	"github.com/ngarp/ngarp/internal/render"
)

// session is one run of the command, and all that it touches outside itself.
type session struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	openKernel     func() (*kernel.Kernel, error)
	setGCPercent   func(int) int // setGCPercent is nil in tests, which leave the collector alone.

	timeout   time.Duration // timeout limits a query, unless it is zero.
	status    int
	usedStdin bool
	wantsData bool // wantsData says that stdout is JSON or CSV, which a status line would spoil.
}

// These say how far the heap may grow between two collections, in percent.
const (
	// A live listing keeps about all that it allocates, so the collector would
	// find nothing and cost a tenth of its time.
	neverCollect = -1
	// A recording is most of the heap and has no pointers to follow. The usual
	// 100 would let garbage grow to its size, and save little.
	collectEarly = 10
)

func (s *session) collect(percent int) {
	if s.setGCPercent != nil {
		s.setGCPercent(percent)
	}
}

func (s *session) warn(text string) { fmt.Fprintf(s.stderr, "ngarp: %s\n", render.Message(text)) }

// complain gives each joined error a line, and says nothing of a closed pipe.
func (s *session) complain(err error) {
	if err == nil || isClosedPipe(err) {
		return
	}
	for line := range strings.Lines(err.Error()) {
		line = strings.TrimSuffix(line, "\n")
		if strings.Contains(line, capture.ErrTooLarge.Error()) {
			line += "; raise it with --max-input"
		}
		s.warn(line)
	}
}

// isClosedPipe matters where a closed pipe is an error and not a signal.
func isClosedPipe(err error) bool {
	const windowsBrokenPipe, windowsNoData = syscall.Errno(109), syscall.Errno(232)
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, windowsBrokenPipe) || errors.Is(err, windowsNoData))
}

// show runs a query, and writes its rows, then its warnings, then its faults.
func (s *session) show(o render.Options, run func() (*ask.Report, error)) error {
	stop := s.progress(func() string { return "reading" })
	report, err := s.inTime(run)
	stop()
	if err != nil {
		return err
	}
	s.status = report.Status
	if err := report.Rows.Print(s.stdout, o); err != nil {
		return err
	}
	for _, warning := range report.Warnings {
		s.warn(warning)
	}
	s.complain(errors.Join(report.Faults...)) // The report's status already counts them.
	return nil
}

// inTime runs a query, and abandons it at the timeout. A read of a pipe cannot be
// interrupted, but the process is about to end anyway. A kernel needs [session.checkInChild].
func (s *session) inTime(run func() (*ask.Report, error)) (*ask.Report, error) {
	if s.timeout == 0 {
		return run()
	}
	var (
		report *ask.Report
		err    error
	)
	done := make(chan struct{})
	go func() {
		defer close(done)
		report, err = run()
	}()
	select {
	case <-done:
		return report, err
	case <-time.After(s.timeout):
		return nil, s.timedOut()
	}
}

func (s *session) timedOut() error { return fmt.Errorf("timed out after %v", s.timeout) }

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && terminal.Is(file)
}
