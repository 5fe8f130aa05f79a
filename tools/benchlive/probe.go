//go:build freebsd

package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/probe"
	"github.com/ngarp/ngarp/internal/testkit/lab"
	"github.com/ngarp/ngarp/parse"
)

// noAnswer is ngarp's word for a silent subscriber, which the baselines print too.
const noAnswer = "no-answer"

func (b *bench) probe() {
	b.describe(b.lab.AddSubscribers(b.size, false))
	b.raceProbes()
}

// raceProbes asks every subscriber on the first trunk. All answer, so any silence is false.
func (b *bench) raceProbes() {
	const rounds = 5
	defer b.lab.PlayHosts(b.trunk)()
	file := filepath.Join(b.folder, "macs")
	b.lab.Do(os.WriteFile(file, b.routerMACs(), 0o600))
	floor := &entrant{label: "floor: one frame each, at the same pace", argv: []string{b.self, "frames", b.trunk, file}}
	for _, rival := range []*entrant{
		{label: "package probe alone", argv: []string{b.self, "probe", b.trunk, file}},
		b.ours("show --probe", nil),
		b.ours("show "+b.trunk+": --probe", nil), // This prints a card for each, with its present rate.
	} {
		floor.times = nil
		var lost, silent []int
		for range rounds {
			lost = append(lost, strings.Count(b.time(floor, true), noAnswer))
			silent = append(silent, strings.Count(b.time(rival, true), noAnswer))
		}
		if b.lab.Err() != nil {
			return
		}
		fmt.Printf("  silent in each run: %v; the floor, which tries once, missed %v\n", silent, lost)
		b.print(floor, rival)
	}
}

// routerMACs returns the MAC of each subscriber's interface, in the order of the subscribers.
func (b *bench) routerMACs() []byte {
	dump, err := b.lab.Kernel.Interfaces(kernel.AnyFamily, 0)
	b.lab.Do(err)
	var macs []byte
	var mac parse.MAC
	for s := parse.NewScanner(dump, parse.Auto); s.Next(); {
		if s.Kind() == parse.KindInterface {
			mac = s.Interface().MAC
		} else if s.Address().Prefix.Addr() == lab.Address(4*len(macs)/parse.EthernetMACSize+1) {
			macs = append(macs, mac...)
		}
	}
	if found := len(macs) / parse.EthernetMACSize; found != b.size {
		b.lab.Do(fmt.Errorf("found %d of %d subscribers", found, b.size))
	}
	return macs
}

// probeSetting takes the arguments of the two baselines: a trunk, and a file of [bench.routerMACs].
func probeSetting(args []string) (k *kernel.Kernel, targets []probe.Target, err error) {
	macs, err := os.ReadFile(args[1])
	if err != nil {
		return nil, nil, err
	}
	for mac := range slices.Chunk(macs, parse.EthernetMACSize) {
		targets = append(targets, lab.Target(args[0], len(targets), mac))
	}
	k, err = kernel.Open()
	return k, targets, err
}

func probeAlone(args []string) error {
	k, targets, err := probeSetting(args)
	if err != nil {
		return err
	}
	results, err := probe.Run(context.Background(), k, targets)
	for _, result := range results {
		if result.MAC == nil {
			fmt.Println(noAnswer)
		}
	}
	return err
}

// frameFloor writes one request for each subscriber, 2,000 a second, and only counts what comes back.
func frameFloor(args []string) error {
	const interval, tick, patience = time.Second / 2000, 2 * time.Millisecond, 400 * time.Millisecond
	k, targets, err := probeSetting(args)
	if err != nil {
		return err
	}
	taps, tap, err := lab.TapARP(k, args[0])
	if err != nil {
		return err
	}
	defer taps.Close()
	var frame []byte
	sent, heard, start := 0, 0, taps.Now()
	for lastWrite := start; heard < len(targets) && (sent < len(targets) || taps.Now() < lastWrite+patience); taps.Sleep(tick) {
		// The limit on a batch lets a slow machine read its replies in time.
		for due := min(int((taps.Now()-start)/interval)+1, sent+32, len(targets)); sent < due; sent++ {
			frame = appendRequest(frame[:0], &targets[sent])
			if err := tap.Write(frame); err != nil {
				return err
			}
			lastWrite = taps.Now()
		}
		if _, err := tap.Read(func([]byte) { heard++ }); err != nil {
			return err
		}
	}
	fmt.Print(strings.Repeat(noAnswer+"\n", max(len(targets)-heard, 0)))
	return nil
}

func appendRequest(frame []byte, t *probe.Target) []byte {
	const typeAndHeader, padding = "\x08\x06\x00\x01\x08\x00\x06\x04\x00\x01", 18
	frame = append(append(frame, t.MAC...), t.SourceMAC...)
	for _, tag := range t.Tags {
		frame = binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(frame, tag.Protocol), tag.ID)
	}
	source, target := t.SourceIP.As4(), t.IP.As4()
	frame = append(append(append(frame, typeAndHeader...), t.SourceMAC...), source[:]...)
	frame = append(append(frame, make([]byte, parse.EthernetMACSize)...), target[:]...)
	return append(frame, make([]byte, padding)...)
}
