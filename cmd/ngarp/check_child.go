package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"
)

// childMark is in the environment of the process that does the work of check --timeout.
const childMark = "NGARP_CHECK_CHILD"

// canUseChild reports whether the session is a whole process, which can be run again, and is not the child itself.
func (s *session) canUseChild() bool {
	return s.stdout == io.Writer(os.Stdout) && os.Getenv(childMark) == ""
}

// checkInChild runs the same command line in another process. A netgraph send sleeps
// in the kernel where no signal reaches it, and a process cannot exit while one of its
// threads does. So the process that must end on time makes no such call.
func (s *session) checkInChild() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	return s.relay(&exec.Cmd{Path: program, Args: os.Args, Env: append(os.Environ(), childMark+"=1")})
}

// relay passes on the output and the exit status of a process, or abandons it at the timeout.
func (s *session) relay(child *exec.Cmd) error {
	// A child that hangs must not hold the caller's pipes open.
	var stdout, stderr bytes.Buffer
	child.Stdout, child.Stderr = &stdout, &stderr
	// Starting can block too, so it counts towards the timeout.
	started, done := make(chan *os.Process, 1), make(chan error, 1)
	go func() {
		err := child.Start()
		if err == nil {
			started <- child.Process
			err = child.Wait()
		}
		done <- err
	}()
	select {
	case err := <-done:
		if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || !exit.Exited()) {
			return fmt.Errorf("the reading did not finish: %w", err)
		}
	case <-time.After(s.timeout):
		if len(started) > 0 {
			_ = (<-started).Kill() // It may have ended just now.
		}
		return s.timedOut()
	}
	s.status = child.ProcessState.ExitCode()
	_, stdoutErr := stdout.WriteTo(s.stdout)
	_, stderrErr := stderr.WriteTo(s.stderr)
	return cmp.Or(stdoutErr, stderrErr)
}
