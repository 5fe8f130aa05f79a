//go:build freebsd

package lab

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/net/bpf"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/probe"
	"github.com/ngarp/ngarp/parse"
)

// These are places in an ARP frame with two tags.
const arpTypeAt, arpOperationAt, arpSenderAt, arpTargetAt, arpTargetIPAt, arpEnd = 20, 28, 30, 40, 46, 50

// HostMAC returns the MAC of the nth subscriber's host.
func HostMAC(n int) parse.MAC { return parse.MAC{2, 0x5b, 0, 0, byte(n >> 8), byte(n)} }

// Target returns the probe for the nth subscriber, whose interface has some MAC.
func Target(trunk string, n int, routerMAC parse.MAC) probe.Target {
	outer, inner := Tags(n)
	return probe.Target{
		Trunk: trunk, Tags: []probe.Tag{{Protocol: typeVLAN, ID: outer}, {Protocol: typeVLAN, ID: inner}},
		SourceMAC: routerMAC, SourceIP: Address(4*n + 1), IP: Address(4*n + 2), MAC: HostMAC(n),
	}
}

// TapARP opens an interface, to read the ARP frames with two tags that come in.
func TapARP(k *kernel.Kernel, name string) (*kernel.Taps, *kernel.Tap, error) {
	filter, err := bpf.Assemble([]bpf.Instruction{
		bpf.LoadAbsolute{Off: arpTypeAt, Size: 2}, bpf.JumpIf{Val: typeARP, SkipFalse: 1}, bpf.RetConstant{Val: arpEnd}, bpf.RetConstant{},
	})
	if err != nil {
		return nil, nil, err
	}
	taps := k.Taps(1, filter)
	tap, err := taps.Attach(name)
	return taps, tap, err
}

// PlayHosts makes every subscriber's host answer ARP requests, at the far end of a Lab's trunk, until stop is called.
func (l *Lab) PlayHosts(trunk string) (stop func()) {
	taps, tap, err := TapARP(l.Kernel, strings.TrimSuffix(trunk, "a")+"b")
	if err != nil {
		l.Do(err)
		return func() {}
	}
	var stopping atomic.Bool
	stopped := make(chan error)
	go func() {
		defer taps.Close()
		var failure error
		for failure == nil && !stopping.Load() {
			taps.Sleep(4 * time.Millisecond)
			_, err := tap.Read(func(frame []byte) {
				if turnIntoReply(frame) {
					failure = errors.Join(failure, tap.Write(frame))
				}
			})
			failure = errors.Join(failure, err)
		}
		stopped <- failure
	}()
	return func() {
		stopping.Store(true)
		l.Do(<-stopped)
	}
}

// turnIntoReply answers a request in place, if it came on the circuit of the host that it asks for.
func turnIntoReply(frame []byte) bool {
	const request, reply, outerAt, innerAt = 1, 2, 14, 18
	be := binary.BigEndian
	if len(frame) < arpEnd || be.Uint16(frame[arpOperationAt:]) != request {
		return false
	}
	host := [4]byte(frame[arpTargetIPAt:])
	n := int(be.Uint32(host[:])&0x1ffff) / 4
	outer, inner := Tags(n)
	mac := HostMAC(n)
	isForIt := bytes.HasPrefix(frame, mac) || bytes.HasPrefix(frame, broadcast)
	if !isForIt || host != Address(4*n+2).As4() || be.Uint16(frame[outerAt:]) != outer || be.Uint16(frame[innerAt:]) != inner {
		return false
	}
	be.PutUint16(frame[arpOperationAt:], reply)
	copy(frame[arpTargetAt:], frame[arpSenderAt:arpTargetAt])
	copy(frame, frame[arpSenderAt:][:len(mac)])
	copy(frame[len(mac):], mac)
	copy(frame[arpSenderAt:], mac)
	copy(frame[arpSenderAt+len(mac):], host[:])
	return true
}
