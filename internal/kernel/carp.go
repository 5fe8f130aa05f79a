package kernel

import (
	"cmp"

	"github.com/ngarp/ngarp/parse"
)

// CARPState is the state of a virtual host, by the kernel's number.
type CARPState uint8

// These are the states.
const (
	CARPInit CARPState = iota
	CARPBackup
	CARPMaster
)

// getVirtualHost is SIOCGVH.
const getVirtualHost = 0xc02069f6

// CARPAddresses returns the addresses that a CARP virtual host shares: those of one
// interface, or with an index of 0 those of all. The usual interface list has no vhid.
func (k *Kernel) CARPAddresses(index uint16) (shared []parse.Address, err error) {
	const longAddress = 240
	perInterface := 0
	if index == 0 {
		perInterface = interfaceRecord + longAddress
	}
	dump, err := k.dump(routingMIB(AnyFamily, netRTIfListL, int32(index)), perInterface)
	s := parse.NewScanner(dump, parse.Auto)
	for s.Next() {
		if address := s.Address(); address.VHID != 0 {
			shared = append(shared, address)
		}
	}
	return shared, describe("the CARP addresses", cmp.Or(err, s.Err()))
}

// CARPState returns the state of a virtual host on an interface.
func (k *Kernel) CARPState(name string, vhid uint8) (CARPState, error) {
	const carpreqSize, countAt, vhidAt, stateAt = 40, 0, 4, 8
	request := make([]byte, carpreqSize)
	defer clear(request) // Root is also given the password.
	request[countAt], request[vhidAt] = 1, vhid
	err := k.ioctl(newRequest(local, getVirtualHost, name), valueAt, request)
	return CARPState(request[stateAt]), err
}
