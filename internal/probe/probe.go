// Package probe asks hosts whether they are there, with the ARP request or the
// neighbor solicitation that the kernel itself would send. It writes each to the
// trunk through BPF, with the circuit's tags, and reads the reply there, before
// anything in the router can lose it.
package probe

import (
	"context"
	"errors"
	"fmt"
	"net/netip"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/parse"
)

// ErrNoBPF means that nobody was asked, for want of root or of bpf(4).
var ErrNoBPF = kernel.ErrNoBPF

// Tag is one VLAN tag of a frame. Its Protocol is 0x8100 or 0x88a8.
type Tag struct{ Protocol, ID uint16 }

// Target is an address to ask for, and the way to it.
type Target struct {
	Trunk     string    // Trunk is the interface that the frame is written to.
	Tags      []Tag     // Tags has the outermost first.
	SourceMAC parse.MAC // SourceMAC is the one that the kernel would send from, which may be CARP's.
	SourceIP  netip.Addr
	IP        netip.Addr // IP gives an ARP request if it is IPv4, and else a neighbor solicitation.
	MAC       parse.MAC  // MAC is that of the address's entry, or nil.
	// Targets that share a Group other than 0 are asked in order, only until one of them answers.
	Group int
}

// Result is what came of one [Target].
type Result struct {
	// Asked with no MAC is silence: every try was sent, and no reply can have been lost in BPF.
	// It is false wherever nothing is known, as when the Target's Group answered before its last try was over.
	Asked bool
	// MAC is who answered, or nil. The Target's own MAC wins over another that answered too.
	MAC parse.MAC
}

// Run asks the targets, and returns a Result for each, also with an error.
// The error tells why some could not be asked, once for each trunk.
func Run(ctx context.Context, k *kernel.Kernel, targets []Target) ([]Result, error) {
	if len(targets) == 0 {
		return nil, nil
	}
	r := newRun(targets)
	taps := k.Taps(len(r.trunks), replyFilter())
	defer taps.Close()
	for _, t := range r.trunks {
		tap, err := taps.Attach(t.name)
		if errors.Is(err, ErrNoBPF) {
			return r.results, err
		}
		t.tap = tap
		t.note(err)
	}
	failures := []error{r.ask(ctx, taps)}
	for _, t := range r.trunks {
		if t.err != nil {
			failures = append(failures, fmt.Errorf("probing on %s: %w", t.name, t.err))
		}
	}
	return r.results, errors.Join(failures...)
}

// check tells why no frame may be sent for a Target.
func (t *Target) check() error {
	switch {
	case !isHost(t.IP):
		return fmt.Errorf("%v is not the address of a host", t.IP)
	case !isHost(t.SourceIP) || t.SourceIP.Is4() != t.IP.Is4() || t.SourceIP.As16() == t.IP.As16():
		// A host takes a request from no address, or from its own, for a sign that its address is in use.
		return fmt.Errorf("%v cannot be asked from %v", t.IP, t.SourceIP)
	case len(t.SourceMAC) != macSize || len(t.MAC) != 0 && len(t.MAC) != macSize:
		return fmt.Errorf("%v cannot be asked without Ethernet addresses", t.IP)
	case len(t.Tags) > mostTags:
		return fmt.Errorf("%v is behind more than %d tags", t.IP, mostTags)
	}
	for _, tag := range t.Tags {
		if !isTag(tag.Protocol) || tag.ID > tagIDMask {
			return fmt.Errorf("%v is behind tag %d of protocol %#x, which is no VLAN", t.IP, tag.ID, tag.Protocol)
		}
	}
	return nil
}

func isHost(ip netip.Addr) bool {
	return ip.IsValid() && !ip.WithZone("").IsUnspecified() && !ip.IsMulticast() && !ip.Is4In6()
}
