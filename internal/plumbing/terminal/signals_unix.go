//go:build unix

package terminal

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

func notifyOfChanges(c chan<- os.Signal) { signal.Notify(c, syscall.SIGWINCH, syscall.SIGCONT) }

// stopJob stops the process group, and waits until it goes on.
func stopJob() error {
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if err := syscall.Kill(0, syscall.SIGTSTP); err != nil {
		return err
	}
	// The signal takes a moment to reach every thread. The kernel discards it if no shell could continue the group, as under ssh -t.
	const longestDelivery = 250 * time.Millisecond
	select {
	case <-continued:
	case <-time.After(longestDelivery):
	}
	return nil
}
