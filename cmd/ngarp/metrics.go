package main

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/plumbing/atomicfile"
	"github.com/ngarp/ngarp/internal/query/metrics"
	"github.com/ngarp/ngarp/internal/render"
)

func (s *session) metricsCommand() *cli.Command {
	return &cli.Command{
		Name:      "metrics",
		Usage:     "write figures for Prometheus",
		ArgsUsage: "[FILE]",
		Description: `The figures go to stdout, or replace FILE in one step, for node_exporter's
textfile collector. What could not be read has no series, and ngarp_read_ok
says so.

Examples:
  ngarp metrics
  ngarp metrics /var/db/node_exporter/ngarp.prom
  ngarp metrics --per-subscriber --from router.tgz`,
		Flags:  slices.Concat(inputFlags(), reachFlags(), []cli.Flag{switchFlag("per-subscriber", "add the traffic counters of each subscriber")}),
		Action: s.metrics,
	}
}

func (s *session) metrics(c *cli.Context) error {
	path := c.Args().First()
	toFile := c.Args().Present() && path != "-"
	switch {
	case c.NArg() > 1, toFile && path == "":
		return errors.New("metrics takes one FILE to write, or none for stdout")
	case toFile:
		if err := metricsFile.Check(path); err != nil {
			return err
		}
	}
	return s.show(render.Options{}, func() (*ask.Report, error) {
		report, err := s.readMetrics(c)
		if err == nil && toFile {
			report.Rows = filePrinter{report.Rows, path}
		}
		return report, err
	})
}

func (s *session) readMetrics(c *cli.Context) (*ask.Report, error) {
	if !given(c, "from") {
		s.collect(neverCollect)
	}
	r, err := s.router(inputOf(c), c.Command.HelpName)
	if err != nil {
		return ask.FailedMetrics(err), nil
	}
	return ask.Metrics(c.Context, r, metrics.Options{PerSubscriber: c.Bool("per-subscriber")}, ask.Output{Reach: reachOf(c)})
}

// readableByAll lets node_exporter, which does not run as root, read the file.
const readableByAll fs.FileMode = 0o644

var metricsFile = atomicfile.Kind{Mode: readableByAll, Recognize: recognizeMetrics}

// recognizeMetrics spares an input whose --from was forgotten, and the metrics of other programs.
func recognizeMetrics(content io.Reader) error {
	refusal := errors.New("it holds something else than ngarp's metrics, and is left as it is; to read it, name it with --from")
	lines := bufio.NewScanner(content)
	for isFirst := true; lines.Scan(); isFirst = false {
		hasPrefix := func(prefix string) bool { return bytes.HasPrefix(lines.Bytes(), []byte(prefix)) }
		if !hasPrefix("# HELP ngarp_") && (isFirst || !hasPrefix("# TYPE ngarp_") && !hasPrefix("ngarp_")) {
			return refusal
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return refusal
	}
	return lines.Err()
}

// filePrinter puts rows into a file in place of the writer that it is given.
type filePrinter struct {
	rows render.Printer
	path string
}

func (p filePrinter) Print(_ io.Writer, o render.Options) error {
	var text bytes.Buffer
	if err := p.rows.Print(&text, o); err != nil {
		return err
	}
	return metricsFile.Write(p.path, text.Bytes())
}
