//go:build freebsd

package main

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/lab"
)

type workload struct {
	name, about string
	run         func(*bench)
}

var workloads = []workload{
	{"small", "10 ngeth, where start-up is all that counts", func(b *bench) { b.subscribers(10) }},
	{"qinq", "12,003 ngeth in QinQ, one subscriber each", func(b *bench) { b.subscribers(b.size) }},
	{"probe", "asking those 12,003, who all answer", (*bench).probe},
	{"shaped", "those 12,003 with an ng_car each", (*bench).shaped},
	{"level", "the memory of top over 1,000 refreshes, on 200 ngeth with an ng_car each", (*bench).level},
	{"large", "3,000 and then 30,000 ngeth with no address, to show how costs grow", (*bench).large},
	{"sessions", "200 PPPoE sessions on a real mpd5", (*bench).sessions},
	{"dualstack", "2,000 dual-stack ngeth", (*bench).dualStack},
	{"aliases", "4,100 addresses on one interface", (*bench).aliases},
	{"vlans", "4,000 vlan(4) interfaces, each with inet6 ifdisabled and an address", (*bench).vlans},
	{"bgp", "30 ngeth and 500,000 routes that change twenty times a second; it needs jail", (*bench).bgp},
	{"batch", "making those 4,000 with ifconfig, and with iface batch", (*bench).batch},
	{"apply", "building 3,000 and then 12,003 shaped subscribers from a file; it needs jail", (*bench).apply},
}

// picking returns a function that keeps some fields of the lines that are about
// the lab's addresses. The machine's own entries may change at any time.
func picking(fields ...int) func(string) []string {
	return func(output string) (rows []string) {
		for line := range strings.Lines(output) {
			words := strings.Fields(line)
			if len(words) <= slices.Max(fields) || !strings.Contains(line, "198.1") && !strings.Contains(line, "%ngeth") {
				continue
			}
			var row []string
			for _, field := range fields {
				row = append(row, strings.Trim(words[field], "()"))
			}
			rows = append(rows, strings.Join(row, " "))
		}
		slices.Sort(rows)
		return rows
	}
}

var (
	arpRows = picking(1, 3, 5)
	ndpRows = picking(0, 1, 2)
)

// listRows finds the interface by the header, since a table has only the columns that it needs.
func listRows(output string) []string {
	header, _, _ := strings.Cut(output, "\n")
	return picking(0, 1, max(0, slices.Index(strings.Fields(header), "INTERFACE")))(output)
}

func stock(command string, rows func(string) []string) *entrant {
	return &entrant{label: command, argv: strings.Fields(command), rows: rows}
}

func (b *bench) ours(command string, rows func(string) []string) *entrant {
	return &entrant{label: "ngarp " + command, argv: append([]string{b.ngarp}, strings.Fields(command)...), rows: rows}
}

// floor reads one table of neighbors, and the interfaces with their addresses of some family.
func (b *bench) floor(table, addresses kernel.Family) *entrant {
	neighbors, err := b.lab.Kernel.Neighbors(table)
	b.lab.Do(err)
	interfaces, err := b.lab.Kernel.Interfaces(addresses, 0)
	b.lab.Do(err)
	return &entrant{
		label: "floor: two sysctl calls",
		argv:  []string{b.self, "floor", fmt.Sprint(table), strconv.Itoa(len(neighbors)), fmt.Sprint(addresses), strconv.Itoa(len(interfaces))},
	}
}

func (b *bench) raceListings() {
	b.race(stock("arp -an", arpRows), &entrant{label: "plain x/net/route", argv: []string{b.self, "route"}, rows: arpRows},
		b.ours("arp -an", arpRows), b.ours("list -4 --no-netgraph", listRows), b.ours("list", listRows))
	b.race(b.floor(kernel.Inet, kernel.LinkOnly), b.ours("arp -an", nil))
}

func (b *bench) raceShow(name string) {
	b.race(stock("ifconfig "+name, nil), b.ours("iface show "+name, nil))
}

// raceWholeReadings sets the commands that read everything beside list. The workload "probe" times the probes.
func (b *bench) raceWholeReadings(count int) {
	diffWithNow := func(file, label string) *entrant {
		file = filepath.Join(b.folder, file)
		b.time(b.ours("capture --no-probe "+file, nil), false)
		diff := b.ours("diff --no-probe --by subscriber "+file, nil)
		// It exits with 1, since no subscriber has sent anything since the capture.
		diff.label, diff.status = label, 1
		return diff
	}
	outdated := diffWithNow("outdated.tgz", "the same, with every interface changed")
	subscribers := make([]lab.Subscriber, count)
	for n := range subscribers {
		subscribers[n].Name = fmt.Sprint("ngeth", n)
	}
	b.describe(subscribers) // The kernel notes the time, though the text is the same.
	diff := diffWithNow("before.tgz", "ngarp diff --no-probe --by subscriber")
	b.race(b.ours("list", nil), b.ours("capture --no-probe -", nil), diff, outdated, b.ours("metrics --no-probe", nil), b.ours("check --no-probe", nil))
}

// raceEarlier sets a command beside the same one of an earlier release, if one was given.
func (b *bench) raceEarlier(command string) {
	if b.earlier != "" {
		b.race(&entrant{label: "earlier " + command, argv: append([]string{b.earlier}, strings.Fields(command)...)}, b.ours(command, nil))
	}
}

func (b *bench) describe(subscribers []lab.Subscriber) {
	for n, s := range subscribers {
		b.lab.Do(b.lab.Kernel.SetDescription(s.Name, fmt.Sprint("acct-", n)))
	}
}

func (b *bench) subscribers(count int) {
	b.describe(b.lab.AddSubscribers(count, false))
	b.raceSubscribers(count)
}

// raceSubscribers runs every race on the subscribers that the lab has built on the first trunk.
func (b *bench) raceSubscribers(count int) {
	outer, inner := lab.Tags(count / 2)
	name, address := fmt.Sprint("ngeth", count/2), lab.Address(4*(count/2)+2).String()
	b.raceListings()
	b.race(stock("arp -an", nil), &entrant{label: "floor: the dumps, and a question a node", argv: []string{b.self, "circuits"}}, b.ours("list", nil))
	b.raceWholeReadings(count)
	b.raceEverybody()
	b.race(stock("arp -n "+address, arpRows), b.floor(kernel.Inet, kernel.Inet), b.ours("list "+address, listRows))
	b.race(b.ours("list "+address, nil), b.ours("show --no-probe "+address, nil),
		&entrant{label: "floor: the descriptions and the routes", argv: []string{b.self, "user"}}, b.ours(fmt.Sprint("show --no-probe acct-", count/2), nil))
	circuit := fmt.Sprintf("%s:%d.%d", b.trunk, outer, inner)
	b.race(b.ours("list --circuit "+circuit, nil), &entrant{label: "floor: the routing tables", argv: []string{b.self, "routes"}}, b.ours("show --no-probe "+circuit, nil))
	b.race(stock("arp -an -i "+name, arpRows), b.ours("arp -an -i "+name, arpRows), b.ours("list -i "+name, listRows))
	b.raceShow(name)
	for _, command := range []string{"--version", "arp -an", "list"} {
		b.raceEarlier(command)
	}
	b.raceOneWord(count, "description", func(n int) (string, string) { return fmt.Sprint("was-", n), fmt.Sprint("acct-", n) })
	b.raceOneWord(count, "mtu", func(int) (string, string) { return "1400", "1500" })
}

// raceOneWord has ifconfig change one setting of up to a thousand interfaces, and a batch change it back.
func (b *bench) raceOneWord(count int, word string, values func(n int) (changed, original string)) {
	var loop, batch strings.Builder
	for n := 0; n < count; n += count/1000 + 1 {
		changed, original := values(n)
		fmt.Fprintf(&loop, "ifconfig ngeth%d %s %s\n", n, word, changed)
		fmt.Fprintf(&batch, "set ngeth%d %s %s\n", n, word, original)
	}
	b.race(&entrant{label: "ifconfig, one " + word + " a line", argv: []string{"sh", "-e", b.file("loop", loop.String())}, once: true},
		&entrant{label: "ngarp iface batch", argv: []string{b.ngarp, "iface", "batch", b.file("batch", batch.String())}, once: true})
}

func (b *bench) file(name, text string) (path string) {
	path = filepath.Join(b.folder, name)
	b.lab.Do(os.WriteFile(path, []byte(text), 0o600))
	return path
}

// large leaves out addresses, which the kernel takes quadratic time to add, and describes every tenth interface.
func (b *bench) large() {
	made := 0
	for _, count := range []int{3000, 30000} {
		for ; made < count; made++ {
			if port := b.lab.AddPort(lab.Tags(made)); made%10 == 0 {
				b.lab.Do(b.lab.Kernel.SetDescription(port.Name, fmt.Sprint("acct-", made)))
			}
		}
		b.race(b.ours("nodes", nil), b.ours("capture --no-probe -", nil))
	}
}

func (b *bench) sessions() {
	if !lab.HasMPD() {
		fmt.Println("  not run, as mpd5 or jail is not installed")
		return
	}
	_, users := b.lab.AddMPD(200, b.folder)
	floor := &entrant{label: "floor: the dumps, and each node's hooks", argv: []string{b.self, "sessions"}}
	b.race(floor, b.ours("list", nil), b.ours("show --no-probe "+users[len(users)/2].User, nil))
}

func (b *bench) dualStack() {
	b.lab.AddSubscribers(2000, true)
	slow := stock("ndp -an", ndpRows)
	slow.once = true
	b.race(slow, b.floor(kernel.Inet6, kernel.LinkOnly), b.ours("ndp -an", ndpRows))
}

func (b *bench) aliases() {
	name := b.lab.AddPort(100, 2).Name
	for n := range 4100 {
		b.lab.AddAddress(name, netip.PrefixFrom(lab.Address(n+1), 32))
	}
	b.raceListings()
}

// vlanScripts returns the names of 4,000 vlan(4) interfaces, and two commands that each make them.
func (b *bench) vlanScripts() (names []string, withIfconfig, withBatch *entrant) {
	var batch, loop strings.Builder
	for tag := 1; tag <= 4000; tag++ {
		name := fmt.Sprintf("%s.%d", b.lab.Trunk, tag)
		names = append(names, name)
		b.lab.Adopt(name)
		fmt.Fprintf(&batch, "create %[1]s\nset %[1]s inet6 ifdisabled\nset %[1]s inet %[2]v/30\n", name, lab.Address(4*tag+1))
		fmt.Fprintf(&loop, "ifconfig %[1]s create\nifconfig %[1]s inet6 ifdisabled\nifconfig %[1]s inet %[2]v/30\n", name, lab.Address(4*tag+1))
	}
	return names, &entrant{label: "ifconfig, 12,000 times", argv: []string{"sh", "-e", b.file("loop", loop.String())}, once: true},
		&entrant{label: "ngarp iface batch", argv: []string{b.ngarp, "iface", "batch", b.file("batch", batch.String())}, once: true}
}

func (b *bench) vlans() {
	names, _, build := b.vlanScripts()
	b.time(build, false)
	b.raceListings()
	b.race(&entrant{label: "floor: the parent of each", argv: []string{b.self, "parents", b.lab.Trunk, strconv.Itoa(len(names))}}, b.ours("list", nil))
	b.raceShow(names[len(names)/2])
}

// batch starts each command from nothing, and requires both to leave the same table.
func (b *bench) batch() {
	names, slow, fast := b.vlanScripts()
	b.time(slow, false)
	want := arpRows(b.time(stock("arp -an", nil), true))
	for _, name := range slices.Backward(names) {
		b.lab.Do(b.lab.Kernel.Destroy(name))
	}
	b.time(fast, false)
	if got := arpRows(b.time(stock("arp -an", nil), true)); !slices.Equal(got, want) {
		b.lab.Do(fmt.Errorf("the batch left %d entries, which differ from the %d that ifconfig left", len(got), len(want)))
	}
	b.print(slow, fast)
}
