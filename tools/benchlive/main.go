//go:build freebsd

// Command benchlive measures ngarp beside the stock tools on a live FreeBSD
// kernel. It needs root, builds each workload, and removes it again. While it
// runs, IPv4 forwarding is switched on.
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/ngarp/ngarp/internal/testkit/lab"
)

//go:embed payload
var payload embed.FS

func main() {
	if len(os.Args) > 1 && baselines[os.Args[1]] != nil {
		exit(baselines[os.Args[1]](os.Args[2:]))
	}
	var b bench
	flag.IntVar(&b.runs, "runs", 9, "time each command this often")
	flag.IntVar(&b.size, "size", 12003, "give qinq, probe, shaped and apply this many subscribers")
	flag.StringVar(&b.ngarp, "ngarp", "", "measure this program, and not the built-in ngarp")
	flag.StringVar(&b.earlier, "earlier", "", "compare start-up and memory with this earlier ngarp")
	only := flag.String("only", "", "run only these workloads, separated by commas")
	keep := flag.Bool("keep", false, "stop after one workload and leave it in place, for profiling")
	flag.StringVar(&b.trunk, "reuse", "", "only run the races of qinq, probe and shaped, on the trunk with this name that -keep has left")
	flag.Parse()
	exit(b.run(strings.FieldsFunc(*only, func(r rune) bool { return r == ',' }), *keep))
}

func exit(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "benchlive:", err)
		os.Exit(1)
	}
	os.Exit(0)
}

func (b *bench) run(only []string, keep bool) (err error) {
	var names []string
	for _, w := range workloads {
		names = append(names, w.name)
	}
	if i := slices.IndexFunc(only, func(name string) bool { return !slices.Contains(names, name) }); i >= 0 {
		return fmt.Errorf("%q is no workload; they are %s", only[i], strings.Join(names, ", "))
	}
	// An interrupt stops the measuring, and the workload is still removed.
	var stop func()
	b.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b.folder, err = os.MkdirTemp("", "benchlive")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(b.folder)) }()
	b.self, err = os.Executable()
	if err != nil {
		return err
	}
	if err := b.unpack(); err != nil {
		return err
	}
	restore, err := switchForwardingOn()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, restore()) }()
	chosen := workloads
	reuse := b.trunk != ""
	if reuse {
		chosen = []workload{
			{"qinq", "the interfaces that are there", func(b *bench) { b.raceSubscribers(b.size) }},
			{"probe", "asking the subscribers that are there", (*bench).raceProbes},
			{"shaped", "the interfaces that are there with an ng_car each, which stays", (*bench).raceShaped},
		}
	}

	for _, w := range chosen {
		if len(only) > 0 && !slices.Contains(only, w.name) {
			continue
		}
		fmt.Printf("\n%s: %s\n", w.name, w.about)
		b.lab, err = lab.New()
		if err != nil {
			return err
		}
		if !reuse {
			b.trunk = b.lab.Trunk
		}
		w.run(b)
		err = b.lab.Err()
		if !keep {
			err = errors.Join(err, b.lab.Close())
		}
		if err != nil || keep {
			return err
		}
	}
	return nil
}

// switchForwardingOn keeps ngarp from finding every subscriber blocked.
func switchForwardingOn() (restore func() error, err error) {
	const name = "net.inet.ip.forwarding"
	set := func(value uint32) error { return exec.Command("sysctl", fmt.Sprint(name, "=", value)).Run() }
	was, err := syscall.SysctlUint32(name)
	if err != nil {
		return nil, err
	}
	return func() error { return set(was) }, set(1)
}

func (b *bench) unpack() error {
	if b.ngarp != "" {
		return nil
	}
	program, err := payload.ReadFile("payload/ngarp")
	if err != nil {
		return errors.New("this build has no ngarp in it; use just bench-live, or -ngarp")
	}
	b.ngarp = filepath.Join(b.folder, "ngarp")
	return os.WriteFile(b.ngarp, program, 0o700)
}
