//go:build !unix

package terminal

import "os"

// These systems have neither job control nor a signal for a new size.

func notifyOfChanges(chan<- os.Signal) {}

func stopJob() error { return nil }
