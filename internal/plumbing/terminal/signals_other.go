//go:build !unix

package terminal

// These systems have neither job control nor a signal for a new size.

func (*Terminal) notify() {}

func (*Terminal) stopProgram() error { return nil }

func (*Terminal) stopJob() error { return nil }
