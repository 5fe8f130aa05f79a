// Package parse decodes the bytes in which FreeBSD's kernel describes its network:
// ARP and NDP entries, routes, interfaces and their addresses. It is the first step
// after the bytes have been read, and the packages ngbridge and join build on its
// records.
//
// Give a dump to [NewScanner], call [Scanner.Next] until it returns false, and then
// check [Scanner.Err]. At each message, [Scanner.Kind] says which method decodes it,
// such as [Scanner.Neighbor].
//
// That reads the format of the routing socket, route(4), which the NET_RT_* sysctls
// share. A [NetlinkScanner] reads the newer netlink(4) into the same records.
//
// The package makes no system call. The kernel's [ABI] is a value, so a dump from
// any FreeBSD machine reads the same on any host. A scanner steps through a dump
// without allocating, and so the byte slices in its records point into the dump.
package parse

import "encoding/binary"

// le is the byte order of every architecture that FreeBSD routers run on.
var le = binary.LittleEndian
