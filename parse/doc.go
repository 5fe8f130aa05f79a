// Package parse decodes the bytes in which FreeBSD's kernel describes its network:
// ARP and NDP entries, routes, interfaces and their addresses. It is the first step
// after the bytes have been read, and the packages ngbridge and join build on its
// records.
//
// The kernel has two formats for this. The older is that of the routing socket,
// route(4), which the NET_RT_* sysctls share; a [Scanner] reads it. The newer is
// netlink(4), which a [NetlinkScanner] reads. In both, a dump is a row of messages,
// and each message starts with its own length and type.
//
// The package makes no system call. The kernel's [ABI] is a value, so a dump from
// any FreeBSD machine reads the same on any host. A scanner steps through a dump
// without allocating, and so the byte slices in its records point into the dump.
//
// A nil scanner acts as the scanner of an empty dump.
package parse

import "encoding/binary"

// le is the byte order of every architecture that FreeBSD routers run on.
var le = binary.LittleEndian
