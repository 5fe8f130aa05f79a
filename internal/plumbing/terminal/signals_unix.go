//go:build unix

package terminal

import (
	"errors"
	"os"
	"os/signal"

	"golang.org/x/sys/unix"
)

func (t *Terminal) notify() {
	signal.Notify(t.Resized, unix.SIGWINCH)
	signal.Notify(t.StopAsked, unix.SIGTSTP)
	signal.Notify(t.Continued, unix.SIGCONT)
}

func (t *Terminal) stopProgram() error { return t.stop(os.Getpid()) }

// stopJob stops the process group, unless that leads its session, as under ssh -t. No shell could continue it then.
func (t *Terminal) stopJob() error {
	const ownGroup = 0
	session, sessionErr := unix.Getsid(0)
	group, groupErr := unix.Getpgid(0)
	if err := errors.Join(sessionErr, groupErr); err != nil || group == session {
		return err
	}
	return t.stop(ownGroup)
}

// stop waits until the program goes on. It sends SIGSTOP, since SIGTSTP no longer stops a Go program that has once caught it.
func (t *Terminal) stop(pid int) error {
	select {
	case <-t.Continued: // This one is from before the stop.
	default:
	}
	if err := unix.Kill(pid, unix.SIGSTOP); err != nil {
		return err
	}
	<-t.Continued
	return nil
}
