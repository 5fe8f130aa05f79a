package live

import (
	"cmp"
	"slices"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

func (r *reader) addCARP(interfaces []*join.Interface) {
	// CARP makes its interface promiscuous, so no other need be asked.
	interfaces = slices.DeleteFunc(slices.Clone(interfaces), func(ifc *join.Interface) bool {
		return ifc.Flags&parse.InterfacePromiscuous == 0 || !ifc.HasAnyAddress()
	})
	indexes := make([]uint16, len(interfaces))
	for at, ifc := range interfaces {
		indexes[at] = ifc.Index
	}
	shared := map[uint16][]parse.Address{}
	var failure error
	for _, index := range eachOrAll(indexes) {
		addresses, err := r.Kernel.CARPAddresses(index)
		failure = cmp.Or(failure, err)
		for _, address := range addresses {
			shared[address.Index] = append(shared[address.Index], address)
		}
	}
	for _, ifc := range interfaces {
		r.missed("the states of CARP", &ifc.Interface, failure)
		if failure != nil {
			shared[ifc.Index] = slices.Collect(ifc.Addresses()) // Any of them may be a backup's, which no probe may come from.
		}
		states := map[uint8]join.CARPState{0: ""} // No state can be asked for without a vhid.
		for _, address := range shared[ifc.Index] {
			if _, asked := states[address.VHID]; !asked {
				states[address.VHID] = r.carpState(ifc, address.VHID)
			}
			ifc.Detail().CARP = append(ifc.Detail().CARP, join.CARP{IP: address.Prefix.Addr(), VHID: address.VHID, State: states[address.VHID]})
		}
	}
}

func (r *reader) carpState(ifc *join.Interface, vhid uint8) join.CARPState {
	state, err := r.Kernel.CARPState(string(ifc.Name), vhid)
	state, err = confirmed(r.Links, &ifc.Interface, state, err)
	r.missed("the states of CARP", &ifc.Interface, err)
	if err != nil {
		return ""
	}
	return map[kernel.CARPState]join.CARPState{kernel.CARPInit: join.CARPInit, kernel.CARPBackup: join.CARPBackup, kernel.CARPMaster: join.CARPMaster}[state]
}
