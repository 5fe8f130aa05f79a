//go:build freebsd

package main

import (
	"fmt"
	"net/netip"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/testkit/lab"
)

// bgp times the commands that read routes, and a customer's ping beside each, without and with a full routing table.
func (b *bench) bgp() {
	const routes, jail = 500_000, "ngarpbench"
	subscribers := b.lab.AddSubscribers(30, false)
	b.describe(subscribers)
	near := b.lab.Clone("epair")
	far, router := strings.TrimSuffix(near, "a")+"b", netip.MustParsePrefix("198.19.255.1/30")
	b.lab.AddAddress(near, router)
	b.shell(fmt.Sprintf("jail -c name=%[1]s vnet persist path=/ && ifconfig %[2]s vnet %[1]s && jexec %[1]s ifconfig %[2]s inet %[3]v/30 up", jail, far, router.Addr().Next()))
	defer b.shell("jail -r " + jail)
	ping := []string{"jexec", jail, "ping", "-q", "-c", "100", "-i", "0.05", router.Addr().String()}

	before := filepath.Join(b.folder, "before.tgz")
	commands := []string{"show acct-7", "show " + subscribers[7].Host.String(), "check", "metrics", "capture -", "diff --by subscriber " + before}
	measure := func() (times, trips []time.Duration) {
		b.shell(b.ngarp + " capture --no-probe " + before + " 2>/dev/null")
		trips = append(trips, b.roundTrip(ping, nil))
		for _, command := range commands {
			// These exit with 1 or 2 for what they find, and warn of the table. A wait for probes would hide its cost.
			e := &entrant{label: command, argv: []string{"sh", "-c", b.ngarp + " " + command + " --no-probe 2>/dev/null; true"}}
			for range b.runs {
				b.time(e, false)
			}
			if b.lab.Err() != nil {
				return nil, nil
			}
			times, trips = append(times, e.median()), append(trips, b.roundTrip(ping, e))
		}
		return times, trips
	}
	small, _ := measure()
	table, err := lab.NewBGPTable(routes, subscribers[0].Host)
	b.lab.Do(err)
	if b.lab.Err() != nil {
		return
	}
	stop, stopped := make(chan struct{}), make(chan error)
	go func() { stopped <- table.Churn(stop) }()
	large, trips := measure()
	close(stop)
	b.lab.Do(<-stopped)
	for i := range large {
		fmt.Printf("  %-24.24s %7.3f s, %.2f times as long as with no table; round trip %5.2f ms, %.2f times that with no command\n", commands[i],
			large[i].Seconds(), large[i].Seconds()/small[i].Seconds(), trips[i+1].Seconds()*1000, trips[i+1].Seconds()/trips[0].Seconds())
	}
}

func (b *bench) shell(script string) {
	if output, err := exec.Command("sh", "-c", script).CombinedOutput(); err != nil {
		b.lab.Do(fmt.Errorf("%s: %w: %s", script, err, output))
	}
}

// roundTrip returns the average time of a ping, while a command runs in a loop unless it is nil.
func (b *bench) roundTrip(ping []string, beside *entrant) time.Duration {
	report := make(chan []byte, 1)
	go func() {
		output, _ := exec.Command(ping[0], ping[1:]...).Output() // A failure leaves no average.
		report <- output
	}()
	for beside != nil && len(report) == 0 && b.lab.Err() == nil {
		b.time(beside, false)
	}
	average := "none"
	if found := regexp.MustCompile(`= [\d.]+/([\d.]+)/`).FindSubmatch(<-report); found != nil {
		average = string(found[1])
	}
	milliseconds, err := strconv.ParseFloat(average, 64)
	b.lab.Do(err)
	return time.Duration(milliseconds * float64(time.Millisecond))
}
