//go:build freebsd

package main

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/net/route"
	"golang.org/x/sys/unix"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/ngbridge"
)

// baselines are what this program does when it runs itself as an entrant.
var baselines = map[string]func(args []string) error{
	"floor": floor, "route": plainListing, "circuits": circuitFloor, "sessions": sessionFloor, "parents": parentFloor,
	"frames": frameFloor, "probe": probeAlone, "shaped": shapedFloor, "refreshes": refreshFloor, "routes": routeFloor, "build": buildFloor,
	"user": userFloor,
}

const llinfo = 0x400

// floor makes only the two sysctl calls that a listing needs. Its arguments are
// the family and the size of each dump, so that it need not even ask for the sizes.
func floor(args []string) error {
	var numbers [4]int
	for i := range numbers {
		var err error
		numbers[i], err = strconv.Atoi(args[i])
		if err != nil {
			return err
		}
	}
	for i, request := range [][3]int32{{int32(numbers[0]), unix.NET_RT_FLAGS, llinfo}, {int32(numbers[2]), unix.NET_RT_IFLIST, 0}} {
		mib := [6]int32{unix.CTL_NET, unix.AF_ROUTE, 0, request[0], request[1], request[2]}
		buf := make([]byte, numbers[2*i+1]+4096)
		size := uintptr(len(buf))
		_, _, errno := unix.Syscall6(unix.SYS___SYSCTL, uintptr(unsafe.Pointer(&mib)), uintptr(len(mib)),
			uintptr(unsafe.Pointer(&buf[0])), uintptr(unsafe.Pointer(&size)), 0, 0)
		if errno != 0 {
			return errno
		}
	}
	return nil
}

// parentFloor only asks for the parent of each vlan(4). Its arguments are their trunk and their number.
func parentFloor(args []string) error {
	count, err := strconv.Atoi(args[1])
	if err != nil {
		return err
	}
	k, err := kernel.Open()
	for tag := 1; tag <= count && err == nil; tag++ {
		_, _, err = k.VLAN(args[0] + "." + strconv.Itoa(tag))
	}
	return err
}

// routeFloor only walks the routing table of each FIB, which a card needs and a listing does not.
func routeFloor([]string) error {
	k, err := kernel.Open()
	if err != nil {
		return err
	}
	left, _ := k.RouteCount()
	fibs, err := k.FIBCount()
	for fib := 0; fib < fibs && err == nil; fib++ {
		var found int
		_, found, err = k.Routes(uint16(fib), kernel.AnyFamily, left)
		left = max(left-found, 0)
	}
	return err
}

// userFloor only reads the descriptions, among which a user is looked for, and the routes.
func userFloor([]string) error {
	k, err := kernel.Open()
	if err != nil {
		return err
	}
	return errors.Join(k.RequestLinks().Each(func(uint16, []byte) {}), routeFloor(nil))
}

// listingFloor asks the kernel for the dumps and descriptions that every listing needs, and then lets
// walk put the questions to netgraph. Nothing is done with the answers.
func listingFloor(walk func(*kernel.Netgraph) error) error {
	k, err := kernel.Open()
	if err != nil {
		return err
	}
	conn, err := k.Netgraph()
	if err != nil {
		return err
	}
	arp, arpErr := k.Neighbors(kernel.Inet)
	k.GiveBack(arp)
	_, ndpErr := k.Neighbors(kernel.Inet6)
	_, listErr := k.Interfaces(kernel.AnyFamily, 0)
	return errors.Join(arpErr, ndpErr, listErr, k.RequestLinks().Each(func(uint16, []byte) {}), walk(conn))
}

// nodesByType lists the nodes.
func nodesByType(conn *kernel.Netgraph) (map[string][]ngbridge.ID, error) {
	// These are the size of the count before the nodes, that of struct nodeinfo, and two offsets in it.
	const countSize, nodeInfoSize, typeAt, idAt = 4, 72, 32, 64
	reply, err := conn.Ask(ngbridge.Address{}, ngmsg.ListNodes)
	if err != nil {
		return nil, err
	}
	nodes := map[string][]ngbridge.ID{}
	for info := range slices.Chunk(reply[ngmsg.HeaderSize+countSize:], nodeInfoSize) {
		if len(info) == nodeInfoSize {
			nodeType, _, _ := bytes.Cut(info[typeAt:], []byte{0})
			nodes[string(nodeType)] = append(nodes[string(nodeType)], ngbridge.ID(binary.LittleEndian.Uint32(info[idAt:])))
		}
	}
	return nodes, nil
}

// askEach puts each question to each of some nodes, one at a time.
func askEach(conn *kernel.Netgraph, nodes []ngbridge.ID, questions ...ngmsg.Question) error {
	for _, id := range nodes {
		for _, question := range questions {
			if _, err := conn.Ask(ngbridge.Address{ID: id}, question); err != nil {
				return err
			}
		}
	}
	return nil
}

// circuitFloor asks netgraph only for the list of nodes, the hooks and tags of each ng_vlan node, and the interface of each ng_eiface node.
func circuitFloor([]string) error {
	return listingFloor(func(conn *kernel.Netgraph) error {
		nodes, err := nodesByType(conn)
		return errors.Join(err, askEach(conn, nodes["vlan"], ngmsg.ListHooks, ngmsg.VLANTable), askEach(conn, nodes["eiface"], ngmsg.EifaceName))
	})
}

// sessionFloor asks netgraph for the hooks of every node, and for the interface of each session.
func sessionFloor([]string) error {
	return listingFloor(func(conn *kernel.Netgraph) error {
		graph := ngbridge.New(conn, nil)
		graph.Load()
		return graph.Err()
	})
}

func fetch(family int, kind route.RIBType, arg int) ([]route.Message, error) {
	dump, err := route.FetchRIB(family, kind, arg)
	if err != nil {
		return nil, err
	}
	return route.ParseRIB(route.RIBTypeRoute, dump)
}

// plainListing is the ARP listing that one would write with x/net/route.
func plainListing([]string) error {
	entries, err := fetch(unix.AF_INET, unix.NET_RT_FLAGS, llinfo)
	if err != nil {
		return err
	}
	interfaces, err := fetch(unix.AF_LINK, route.RIBTypeInterface, 0)
	if err != nil {
		return err
	}
	names := map[int]string{}
	for _, m := range interfaces {
		if ifc, ok := m.(*route.InterfaceMessage); ok {
			names[ifc.Index] = ifc.Name
		}
	}
	out := bufio.NewWriter(os.Stdout)
	for _, m := range entries {
		entry, ok := m.(*route.RouteMessage)
		if !ok {
			continue
		}
		ip, isIP := entry.Addrs[unix.RTAX_DST].(*route.Inet4Addr)
		if link, isLink := entry.Addrs[unix.RTAX_GATEWAY].(*route.LinkAddr); isIP && isLink {
			fmt.Fprintf(out, "? (%v) at %v on %s\n", net.IP(ip.IP[:]), net.HardwareAddr(link.Addr), names[entry.Index])
		}
	}
	return out.Flush()
}
