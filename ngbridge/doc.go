// Package ngbridge finds the netgraph node and the circuit (trunk and VLAN tags)
// behind a FreeBSD interface. Most programs reach it through package router.
//
// Netgraph is a graph inside the kernel. Its nodes are joined by named hooks, and
// each does one thing to the frames that pass, such as adding a VLAN tag. The
// "way down" is the path that a frame takes from a subscriber's interface to the
// network card, or trunk, by which it leaves the router.
//
// A [Graph] puts its questions to a [Conn], which is a control socket or a recording
// of one; [FromRecording] is the way in for a capture's netgraph.bin. Each node is asked
// which interface it stands for. Where the way down is in doubt, a [Port] has a reason and no circuit.
package ngbridge
