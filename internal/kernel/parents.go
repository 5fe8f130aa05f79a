package kernel

import (
	"runtime"
	"sync"
)

// Parent is the parent and tag of a vlan(4) interface, or why they are not known.
type Parent struct {
	Name string
	Tag  uint16
	Err  error
}

// VLAN returns the parent and tag of a vlan(4) interface. Other drivers give
// the same request another meaning, so it must be sent to no other.
func (k *Kernel) VLAN(name string) (parent string, tag uint16, err error) {
	vlan := make([]byte, vlanReqSize)
	err = k.ioctl(newRequest(local, getVLAN, name), valueAt, vlan)
	return beforeNUL(vlan[:valueAt]), le.Uint16(vlan[valueAt:]), err
}

// Parents is [Kernel.VLAN] for many interfaces. The kernel's search for a name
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
				parents[i].Name, parents[i].Tag, parents[i].Err = own.VLAN(names[i])
			}
		})
	}
	group.Wait()
	return parents
}
