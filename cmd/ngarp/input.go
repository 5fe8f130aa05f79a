package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

func fromFlag() cli.Flag {
	return repeatedFlag("from", "read `PATH` and not the kernel: a capture, a folder, a dump, saved text, or - for stdin")
}

func inputFlags() []cli.Flag {
	return []cli.Flag{
		fromFlag(),
		&cli.StringFlag{Name: "abi", Value: "auto", Usage: "read dumps as `ABI`: auto, lp64 or ilp32"},
		&cli.StringFlag{Name: "max-input", Value: "1G", Usage: "refuse input of more than `SIZE` after decompression"},
	}
}

func routesFlag() cli.Flag {
	return switchFlag("routes", "walk even a routing table of over 100,000 routes, which holds up forwarding")
}

// reachFlags are those of the commands that judge subscribers.
func reachFlags() []cli.Flag {
	return []cli.Flag{
		routesFlag(),
		switchFlag("no-probe", "send no ARP request or neighbor solicitation, and go by the entries"),
		switchFlag("probe", "probe everybody, and not only those whom the command would"),
	}
}

func reachOf(c *cli.Context) ask.Reach {
	return ask.Reach{AllRoutes: c.Bool("routes"), NoProbe: c.Bool("no-probe"), ProbeAll: c.Bool("probe")}
}

func outputOf(c *cli.Context, format render.Options) ask.Output {
	return ask.Output{Options: format, Sort: commaList(c, "sort"), Reach: reachOf(c)}
}

// input is the flags that say what to read.
type input struct {
	paths      []string
	abi, limit string
}

func inputOf(c *cli.Context) input {
	return input{c.StringSlice("from"), c.String("abi"), c.String("max-input")}
}

// queryAll runs a command that reads one router or several, and writes rows.
func (s *session) queryAll(c *cli.Context, run func([]*router.Router, ask.Output) (*ask.Report, error)) error {
	o, err := s.outputOptions(c)
	if err != nil {
		return err
	}
	if !given(c, "from") && !c.Bool("resolve") {
		s.collect(neverCollect)
	}
	return s.show(o, func() (*ask.Report, error) {
		routers, err := s.routers(inputOf(c), c.Command.HelpName)
		if err != nil {
			return nil, err
		}
		return run(routers, outputOf(c, o))
	})
}

// query is queryAll for a command that reads only one router.
func (s *session) query(c *cli.Context, run func(*router.Router, ask.Output) (*ask.Report, error)) error {
	return s.queryAll(c, func(routers []*router.Router, o ask.Output) (*ask.Report, error) {
		r, err := ask.One(c.Command.HelpName, routers)
		if err != nil {
			return nil, err
		}
		return run(r, o)
	})
}

// routers opens the recordings, or the kernel if there are no paths. The command
// is named in the advice that other systems than FreeBSD get.
func (s *session) routers(in input, command string) (routers []*router.Router, err error) {
	if len(in.paths) == 0 {
		k, err := s.liveKernel(in, command)
		return []*router.Router{router.FromSource(live.Source{Kernel: k})}, err
	}
	found, err := s.findRouters(in)
	if len(found) == 1 {
		// Some commands read their only router twice, which a pipe would not allow.
		recording, err := found[0].Open()
		return []*router.Router{router.FromSource(recording)}, err
	}
	for _, unopened := range found {
		routers = append(routers, router.FromSource(unopened))
	}
	return routers, err
}

func (s *session) router(in input, command string) (*router.Router, error) {
	routers, err := s.routers(in, command)
	if err != nil {
		return nil, err
	}
	return ask.One(command, routers)
}

func (s *session) liveKernel(in input, command string) (*kernel.Kernel, error) {
	if in.abi != "" && in.abi != "auto" {
		return nil, errors.New("--abi is for files; the running kernel's ABI is known")
	}
	k, err := s.openKernel()
	if errors.Is(err, kernel.ErrNotFreeBSD) {
		err = fmt.Errorf("%w; to read a capture or a dump, run: %s --from PATH", err, command)
	}
	return k, err
}

func (s *session) findRouters(in input) ([]*capture.Unopened, error) {
	abi, abiErr := parseABI(in.abi)
	limit, limitErr := parseSize(in.limit)
	if err := errors.Join(abiErr, limitErr); err != nil {
		return nil, err
	}
	s.collect(collectEarly)
	return capture.FindRouters(in.paths, capture.Options{ABI: abi, Limit: limit, Stdin: s.takeStdin})
}

// recording opens the files of one router.
func (s *session) recording(in input) (*capture.Recording, error) {
	found, err := s.findRouters(in)
	if err != nil {
		return nil, err
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%s and %s are two routers, and this command reads one", found[0].Name(), found[1].Name())
	}
	return found[0].Open()
}

func (s *session) takeStdin() (io.Reader, error) {
	if s.usedStdin {
		return nil, errors.New("stdin can be read only once")
	}
	s.usedStdin = true
	return s.stdin, nil
}

// readUpTo reads a file, or stdin for -. Of a longer one it reads one byte more than the most.
func (s *session) readUpTo(path string, most int64) (name string, data []byte, err error) {
	var stream io.Reader
	if path == "-" {
		name = "stdin"
		stream, err = s.takeStdin()
	} else {
		file, err := os.Open(path)
		if err != nil {
			return path, nil, err
		}
		defer file.Close()
		name, stream = path, file
	}
	if err != nil {
		return name, nil, err
	}
	data, err = io.ReadAll(io.LimitReader(stream, most+1))
	return name, data, err
}

func parseABI(name string) (parse.ABI, error) {
	switch strings.ToLower(name) {
	case "", "auto":
		return parse.Auto, nil
	case "lp64", "64", "amd64", "arm64", "aarch64":
		return parse.LP64, nil
	case "ilp32", "32", "i386", "386", "arm", "armv7":
		return parse.ILP32, nil
	}
	return parse.Auto, fmt.Errorf("%q is no ABI; use auto, lp64 or ilp32", name)
}

// parseSize reads bytes, or a number with K, M or G for powers of 1024.
func parseSize(text string) (int64, error) {
	if text == "" {
		return 0, nil
	}
	digits, shift := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "B"), "I"), 0
	if unit := strings.IndexAny(digits, "KMG"); unit >= 0 && unit == len(digits)-1 {
		digits, shift = digits[:unit], 10*(1+strings.IndexByte("KMG", digits[unit]))
	}
	n, err := strconv.ParseInt(digits, 10, 62-shift)
	if err != nil || n <= 0 {
		return 0, fmt.Errorf("%q is no size; write it as 4096, 512M or 2G", text)
	}
	return n << shift, nil
}
