package kernel

// This file makes, names and removes interfaces. Their numbers and flags are in
// setting.go, and their addresses in address.go.

import "github.com/ngarp/ngarp/parse"

// These requests are from sys/sockio.h. Each takes a struct ifreq.
const (
	siocIFCREATE2 = 0xc020697c
	siocIFDESTROY = 0x80206979
	siocSIFNAME   = 0x80206928
	siocSIFDESCR  = 0x80206929
	siocSIFLLADDR = 0x8020693c
	siocSETVLAN   = 0x80206939
)

// VLANProtocol is the EtherType that announces a VLAN's tag.
type VLANProtocol uint16

// These are the protocols that vlan(4) knows.
const (
	Dot1Q  VLANProtocol = 0x8100 // Dot1Q is ETHERTYPE_VLAN.
	Dot1AD VLANProtocol = 0x88a8 // Dot1AD is ETHERTYPE_QINQ.
)

// VLANConfig is the kernel's struct vlanreq. The zero value is a VLAN with no parent.
type VLANConfig struct {
	Parent   string
	Tag      uint16
	Protocol VLANProtocol
}

// These are the offsets of vlr_tag and vlr_proto in struct vlanreq.
const vlrTagAt, vlrProtoAt = 16, 18

func (v VLANConfig) encode() ([]byte, error) {
	if len(v.Parent) > MaxName {
		return nil, ENAMETOOLONG
	}
	vlanreq := make([]byte, vlanReqSize)
	copy(vlanreq, v.Parent)
	le.PutUint16(vlanreq[vlrTagAt:], v.Tag)
	le.PutUint16(vlanreq[vlrProtoAt:], uint16(v.Protocol))
	return vlanreq, nil
}

// Create makes an interface and returns its name, to which the kernel adds a
// unit if it has none. With a parent, the interface is an 802.1Q VLAN on it.
func (k *Kernel) Create(name, parent string, tag uint16) (string, error) {
	return k.CreateVLAN(name, VLANConfig{Parent: parent, Tag: tag, Protocol: Dot1Q})
}

// CreateVLAN is [Kernel.Create] with a choice of protocol.
func (k *Kernel) CreateVLAN(name string, vlan VLANConfig) (made string, err error) {
	var parameters []byte
	if vlan.Parent != "" {
		parameters, err = vlan.encode()
		if err != nil {
			return "", err
		}
	}
	r := newRequest(local, siocIFCREATE2, name)
	err = k.ioctl(r, valueAt, parameters)
	return beforeNUL(r.arg[:valueAt]), err
}

// VLANConfig is [Kernel.VLAN] with the protocol. It too must be sent to no other
// kind of interface.
func (k *Kernel) VLANConfig(name string) (VLANConfig, error) {
	vlanreq := make([]byte, vlanReqSize)
	err := k.ioctl(newRequest(local, getVLAN, name), valueAt, vlanreq)
	vlan := VLANConfig{beforeNUL(vlanreq[:vlrTagAt]), le.Uint16(vlanreq[vlrTagAt:]), VLANProtocol(le.Uint16(vlanreq[vlrProtoAt:]))}
	if vlan.Parent != "" && vlan.Protocol == 0 {
		vlan.Protocol = Dot1Q // Before FreeBSD 13 there was no other, and no field for it.
	}
	return vlan, err
}

// SetVLAN puts a vlan(4) interface on a parent, or takes it off. Other drivers
// give the same request another meaning, so it must be sent to no other.
//
// The caller must know that a new tag is free. If it is taken, FreeBSD 14.0
// loses the interface from its parent's table, and panics when it next looks there.
func (k *Kernel) SetVLAN(name string, vlan VLANConfig) error {
	vlanreq, err := vlan.encode()
	if err != nil {
		return err
	}
	return k.ioctl(newRequest(local, siocSETVLAN, name), valueAt, vlanreq)
}

// Destroy removes a cloned interface. It fails with EINVAL for any other.
func (k *Kernel) Destroy(name string) error {
	return k.ioctl(newRequest(local, siocIFDESTROY, name), 0, nil)
}

// Groups returns an interface's groups. A cloned interface is in one that is named after its driver.
func (k *Kernel) Groups(name string) ([]string, error) {
	// A struct ifgroupreq has a name, a length, and a union of a name and a pointer.
	const siocGIFGROUP, mostGroups = iocInOut | (2*valueAt+wordSize)<<16 | 'i'<<8 | 136, 256
	r, list := newRequest(local, siocGIFGROUP, name), make([]byte, mostGroups*valueAt)
	le.PutUint32(r.arg[valueAt:], uint32(len(list)))
	err := k.ioctl(r, valueAt+wordSize, list)
	var groups []string
	for ; len(list) > 0 && list[0] != 0; list = list[valueAt:] {
		groups = append(groups, beforeNUL(list[:valueAt]))
	}
	return groups, err
}

// Rename gives an interface a new name.
func (k *Kernel) Rename(name, newName string) error {
	delete(k.known, name) // It may come back with another description.
	return k.ioctl(newRequest(local, siocSIFNAME, name), valueAt, append([]byte(newName), 0))
}

// SetDescription sets an interface's description. An empty one clears it.
func (k *Kernel) SetDescription(name, description string) (err error) {
	defer func() { k.noteDescription(name, description, err) }()
	r := newRequest(local, siocSIFDESCR, name)
	if description == "" {
		return k.ioctl(r, 0, nil)
	}
	putWord(r.arg[valueAt:], uint64(len(description)+1))
	return k.ioctl(r, valueAt+wordSize, append([]byte(description), 0))
}

// SetMAC sets an interface's link address. The kernel restarts an interface that is up.
func (k *Kernel) SetMAC(name string, mac parse.MAC) error {
	r := newRequest(local, siocSIFLLADDR, name)
	// This request reads sa_len as the length of the address alone.
	sockaddr := r.arg[valueAt:]
	sockaddr[0], sockaddr[1] = byte(len(mac)), byte(LinkOnly)
	if copy(sockaddr[2:], mac) < len(mac) {
		return EINVAL
	}
	return k.ioctl(r, 0, nil)
}
