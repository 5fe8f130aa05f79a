package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/ask"
)

// applyLive makes the running kernel match a file. [ask.Compare] gives the changes, and view.Differences their rows.
func (s *session) applyLive(*cli.Context, ask.ApplyRequest) error {
	return errors.New("this build of apply takes only --dry-run")
}
