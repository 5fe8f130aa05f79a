//go:build freebsd

package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/ngbridge"
)

// shortestInterval is the least that top takes.
const shortestInterval = 100 * time.Millisecond

func (b *bench) raceEverybody() {
	b.race(b.ours("list", nil), b.ours("show", nil))
	b.raceRefreshes()
}

func (b *bench) shaped() {
	b.describe(b.lab.AddSubscribers(b.size, false))
	b.raceShaped()
}

func (b *bench) raceShaped() {
	b.shapeAll()
	b.race(&entrant{label: "floor: the dumps, routes and questions", argv: []string{b.self, "shaped"}}, b.ours("show", nil))
	b.raceRefreshes()
}

// shapeAll gives an ng_car to each ngeth on the first trunk that has none.
func (b *bench) shapeAll() {
	conn, err := b.lab.Kernel.Netgraph()
	if err != nil {
		b.lab.Do(err)
		return
	}
	defer conn.Close()
	graph := ngbridge.New(conn, nil)
	for _, n := range graph.Nodes() {
		if n.Type == ngbridge.TypeEiface && graph.NodePort(n).Circuit.Trunk == b.trunk && graph.Links(n)[0].Peer.Type == ngbridge.TypeVLAN {
			b.lab.Shape(n.ID, 5_000_000, 50_000_000)
		}
	}
	b.lab.Do(graph.Err())
}

// raceRefreshes compares processor time, since top waits between samples. A run of one refresh is
// subtracted from a longer one, which leaves out start-up and the first reading.
func (b *bench) raceRefreshes() {
	const refreshes = 20
	floor := &entrant{label: "floor of a refresh: the dump, the counters", argv: []string{b.self, "refreshes"}}
	top := func(label, by string) *entrant {
		return &entrant{label: label, argv: []string{b.ngarp, "top", "--by", by, "--interval", shortestInterval.String(), "--count"}}
	}
	// A terminal costs between these two, since it sorts every row and prints few.
	entrants := []*entrant{floor, top("a refresh of ngarp top --by tag", "tag"), top("a refresh of ngarp top, printing every row", "subscriber")}
	for range b.runs {
		for _, e := range entrants {
			shortTotal, shortSystem := b.processorTime(e, 1)
			total, system := b.processorTime(e, 1+refreshes)
			e.times, e.system = append(e.times, (total-shortTotal)/refreshes), e.system+(system-shortSystem)/refreshes
		}
	}
	b.print(entrants...)
}

func (b *bench) processorTime(e *entrant, refreshes int) (total, system time.Duration) {
	if b.lab.Err() != nil {
		return 0, 0
	}
	cmd := exec.CommandContext(b.ctx, e.argv[0], slices.Concat(e.argv[1:], []string{strconv.Itoa(refreshes)})...)
	cmd.Stderr = os.Stderr
	if err := cmd.Run(); err != nil {
		b.lab.Do(fmt.Errorf("%s: %w", e.label, err))
		return 0, 0
	}
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), cmd.ProcessState.SystemTime()
}

// level prints the resident memory of top after every hundredth of its refreshes.
func (b *bench) level() {
	const subscribers, refreshes, step = 200, 1000, 100
	b.describe(b.lab.AddSubscribers(subscribers, false))
	b.shapeAll()
	// The refreshes beyond the last that counts keep the process alive until it is weighed.
	argv := b.ours(fmt.Sprint("top -o csv --columns description --interval ", shortestInterval, " --count ", refreshes+step/2), nil).argv
	cmd := exec.CommandContext(b.ctx, argv[0], argv[1:]...)
	cmd.Stderr = os.Stderr
	output, err := cmd.StdoutPipe()
	b.lab.Do(err)
	if b.lab.Err() == nil {
		b.lab.Do(cmd.Start())
	}
	if b.lab.Err() != nil {
		return
	}
	for lines, seen := bufio.NewScanner(output), 0; lines.Scan(); {
		if lines.Text() != "acct-0" {
			continue
		}
		seen++
		if seen%step == 0 {
			fmt.Printf("  after %4d refreshes %6.1f MiB\n", seen, b.residentMiB(cmd.Process.Pid))
		}
	}
	b.lab.Do(cmd.Wait())
}

func (b *bench) residentMiB(pid int) float64 {
	output, err := exec.CommandContext(b.ctx, "ps", "-o", "rss=", "-p", strconv.Itoa(pid)).Output()
	b.lab.Do(err)
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(output)), 64)
	b.lab.Do(err)
	return kibibytes / 1024
}

// askInBatches puts a question to each of some nodes, with as few system calls as ngarp does.
func askInBatches(conn *kernel.Netgraph, nodes []ngbridge.ID, question ngmsg.Question) error {
	conn.Prefetch(nodes, question)
	return askEach(conn, nodes, question)
}

// shapedFloor adds to a listing's dumps the routes of FIB 0. It asks each ng_vlan node for its hooks and tags, each
// ng_eiface node for its interface, and each ng_car for its hooks, which alone tell whose it is, its settings and its counters.
func shapedFloor([]string) error {
	k, err := kernel.Open()
	if err != nil {
		return err
	}
	count, _ := k.RouteCount()
	_, _, routeErr := k.Routes(0, kernel.AnyFamily, count)
	return errors.Join(routeErr, listingFloor(func(conn *kernel.Netgraph) error {
		nodes, err := nodesByType(conn)
		err = errors.Join(err, askEach(conn, nodes["vlan"], ngmsg.ListHooks, ngmsg.VLANTable), askInBatches(conn, nodes["eiface"], ngmsg.EifaceName))
		for _, question := range []ngmsg.Question{ngmsg.ListHooks, ngmsg.CarConfig, ngmsg.CarCounters} {
			err = errors.Join(err, askInBatches(conn, nodes["car"], question))
		}
		return err
	}))
}

// refreshFloor dumps the interfaces and asks each ng_car for its counters, as often as its argument says.
func refreshFloor(args []string) error {
	refreshes, err := strconv.Atoi(args[0])
	if err != nil {
		return err
	}
	k, err := kernel.Open()
	if err != nil {
		return err
	}
	conn, err := k.Netgraph()
	if err != nil {
		return err
	}
	nodes, err := nodesByType(conn)
	for ; refreshes > 0 && err == nil; refreshes-- {
		time.Sleep(shortestInterval)
		_, err = k.Interfaces(kernel.AnyFamily, 0)
		err = errors.Join(err, askInBatches(conn, nodes["car"], ngmsg.CarCounters))
	}
	return err
}
