package kernel

import (
	"cmp"
	"errors"
	"runtime"
	"slices"
	"sync"
)

// Parent is the parent and tag of a vlan(4) interface, or why they are not known.
type Parent struct {
	Name     string
	Tag      uint16
	Protocol VLANProtocol
	Err      error
}

// VLAN returns the parent and tag of a vlan(4) interface. Other drivers give
// the same request another meaning, so it must be sent to no other.
func (k *Kernel) VLAN(name string) (parent string, tag uint16, err error) {
	p := k.Parent(name)
	return p.Name, p.Tag, p.Err
}

// Parent is [Kernel.VLAN] with the tag's protocol.
func (k *Kernel) Parent(name string) Parent {
	vlan := make([]byte, vlanReqSize)
	err := k.ioctl(newRequest(local, getVLAN, name), valueAt, vlan)
	// Before FreeBSD 13 there was only one protocol, and no field for it.
	protocol := cmp.Or(VLANProtocol(le.Uint16(vlan[vlrProtoAt:])), Dot1Q)
	return Parent{beforeNUL(vlan[:vlrTagAt]), le.Uint16(vlan[vlrTagAt:]), protocol, err}
}

// VLANNames returns the members of the group "vlan", which each vlan(4) joins when it is
// made. It fails with EINVAL if they are more than most.
func (k *Kernel) VLANNames(most int) (names []string, err error) {
	r, records := newRequest(local, getGroupMembers, "vlan"), make([]byte, most*valueAt)
	le.PutUint32(r.arg[valueAt:], uint32(len(records)))
	err = k.ioctl(r, valueAt+wordSize, records)
	if errors.Is(err, ENOENT) {
		return nil, nil // A group ends with its last member.
	}
	for record := range slices.Chunk(records, valueAt) {
		if record[0] != 0 {
			names = append(names, beforeNUL(record))
		}
	}
	return names, err
}

// Parents is [Kernel.Parent] for many interfaces. The kernel's search for a name
// takes no lock, so the searches run side by side, one on each CPU.
func (k *Kernel) Parents(names []string) []Parent {
	parents, workers := make([]Parent, len(names)), runtime.GOMAXPROCS(0)
	var group sync.WaitGroup
	for first := range min(workers, len(names)) {
		group.Go(func() {
			own := New(k.sys)
			defer own.Close()
			// A later name takes longer to find, so the workers take the names in turn.
			for i := first; i < len(names); i += workers {
				parents[i] = own.Parent(names[i])
			}
		})
	}
	group.Wait()
	return parents
}
