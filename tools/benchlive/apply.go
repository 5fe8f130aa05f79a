//go:build freebsd

package main

// This file times the building of subscribers. Each entrant gets a vnet jail, which is as empty as a router that has just booted.

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/internal/testkit/lab"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// scriptSize is as many subscribers as the script builds in a few minutes.
const scriptSize = 3000

func (b *bench) apply() {
	script := filepath.Join(b.folder, "provision.sh")
	b.lab.Do(os.WriteFile(script, []byte(lab.ProvisionScript), 0o600))
	fileOf := func(count int) string {
		path := filepath.Join(b.folder, fmt.Sprint(count, ".csv"))
		rows := b.time(&entrant{label: "the rows", argv: []string{"sh", script, strconv.Itoa(count), "csv"}}, true)
		b.lab.Do(os.WriteFile(path, []byte(rows), 0o600))
		return path
	}
	// The kernel takes long to empty a jail, so all of them stay until the end.
	var jails []string
	defer func() {
		for _, jail := range jails {
			b.lab.Do(lab.RemoveJail(jail))
		}
	}()
	inJail := func(jail, label string, argv ...string) *entrant {
		return &entrant{label: label, argv: append([]string{"jexec", jail}, argv...)}
	}
	build := func(label, file string, makesTrunk bool, argv ...string) *entrant {
		jail := fmt.Sprintf("benchlive%d_%d", os.Getpid(), len(jails))
		b.time(&entrant{label: "jail", argv: []string{"jail", "-c", "name=" + jail, "vnet", "persist", "path=/"}}, false)
		jails = append(jails, jail)
		b.time(inJail(jail, "the loopback", "ifconfig", "lo0", "127.0.0.1/8", "up"), false)
		if !makesTrunk {
			b.time(inJail(jail, "the trunk", "ifconfig", "epair0", "create", "mtu", "1600", "up"), false)
		}
		e := inJail(jail, label, argv...)
		b.time(e, false)
		b.time(inJail(jail, "comparing after "+label, b.ngarp, "apply", "--dry-run", file), false)
		return e
	}
	few := min(scriptSize, b.size)
	file := fileOf(few)
	b.print(build(fmt.Sprint("the stock tools, for ", few), file, true, "sh", script, strconv.Itoa(few)), build("ngarp apply", file, false, b.ngarp, "apply", file))
	file = fileOf(b.size)
	b.print(build(fmt.Sprint("floor: the bare calls, for ", b.size), file, false, b.self, "build", file), build("ngarp apply", file, false, b.ngarp, "apply", file))
	last := jails[len(jails)-1]
	b.race(inJail(last, "ngarp show", b.ngarp, "show", "--no-probe"), inJail(last, "ngarp apply, with nothing to change", b.ngarp, "apply", file))
}

// buildFloor makes only the calls that build the subscribers of the lab's script. It reads nothing of the router, and checks nothing.
func buildFloor(args []string) error {
	text, err := os.ReadFile(args[0])
	if err != nil {
		return err
	}
	file, err := subfile.Read(args[0], text, nil)
	if err != nil {
		return err
	}
	k, err := kernel.Open()
	if err != nil {
		return err
	}
	graph, graphErr := k.Netgraph()
	table, tableErr := k.Table(0)
	if err := errors.Join(graphErr, tableErr); err != nil {
		return err
	}
	do := func(result error) {
		if result != nil {
			exit(result)
		}
	}
	peer := func(on ngbridge.Address, hook string, kind ngbridge.NodeType, peerHook string) ngbridge.Address {
		node, err := graph.MakePeer(on, hook, kind, peerHook)
		do(err)
		return ngbridge.Address{ID: node.ID}
	}
	tagged := func(vlan ngbridge.Address, tag uint16, kind ngbridge.NodeType, peerHook string) ngbridge.Address {
		hook := fmt.Sprint("v", tag)
		node := peer(vlan, hook, kind, peerHook)
		do(graph.AddFilter(vlan.ID, hook, tag))
		return node
	}
	limit := func(rate uint64) kernel.CarDirection {
		const burst = 128_000
		return kernel.CarDirection{Rate: rate, Burst: burst, ExtraBurst: burst, Green: kernel.CarForward, Yellow: kernel.CarForward, Red: kernel.CarDrop, Mode: kernel.CarRED}
	}
	ether := ngbridge.Address{Name: file.Rows[0].Circuit.Trunk}
	root := peer(ether, "lower", ngbridge.TypeVLAN, "downstream")
	do(graph.Connect(ether, "upper", root, "nomatch"))
	outers := map[uint16]ngbridge.Address{}
	for _, row := range file.Rows {
		outer, inner, ip := row.Circuit.Tags[0], row.Circuit.Tags[1], row.IPs[0]
		if outers[outer].ID == 0 {
			outers[outer] = tagged(root, outer, ngbridge.TypeVLAN, "downstream")
		}
		car := tagged(outers[outer], inner, "car", "lower")
		do(graph.SetCarConfig(car.ID, kernel.CarConfig{Upstream: limit(row.LimitIn), Downstream: limit(row.LimitOut)}))
		eiface := peer(car, "upper", ngbridge.TypeEiface, "ether").ID
		do(graph.SetEifaceMAC(eiface, parse.MAC{2, 0, 0, 0, 0, 1}))
		link, err := graph.Eiface(eiface)
		do(err)
		do(k.SetDescription(string(link.Name), row.Description))
		do(k.AddAddress(string(link.Name), row.Gateways[0], netip.Addr{}))
		do(table.AddRoute(netip.PrefixFrom(ip, ip.BitLen()), netip.Addr{}, link.Index))
		if len(row.MAC) > 0 {
			do(table.SetStatic(ip, row.MAC, link.Index))
		}
		for _, prefix := range row.Routes {
			do(table.AddRoute(prefix, ip, link.Index))
		}
	}
	return nil
}
