//go:build freebsd

package lab

import (
	"net/netip"
	"time"

	"golang.org/x/net/route"
	"golang.org/x/sys/unix"
)

// BGPTable stands in for a routing daemon. Its routes are /24s of 240.0.0.0/4, which is reserved.
type BGPTable struct {
	socket  int
	gateway netip.Addr
}

// NewBGPTable adds so many routes through a gateway. They go with the gateway's interface.
func NewBGPTable(count int, gateway netip.Addr) (*BGPTable, error) {
	socket, err := unix.Socket(unix.AF_ROUTE, unix.SOCK_RAW, 0)
	if err != nil {
		return nil, err
	}
	t := &BGPTable{socket, gateway}
	err = unix.Shutdown(socket, unix.SHUT_RD)
	for n := 0; n < count && err == nil; n++ {
		err = t.write(unix.RTM_ADD, n)
	}
	return t, err
}

// Churn makes twenty changes a second until stop is closed, and then closes the table's socket.
func (t *BGPTable) Churn(stop <-chan struct{}) (err error) {
	defer unix.Close(t.socket) //nolint:errcheck // Nothing is buffered.
	ticks := time.Tick(time.Second / 20)
	for change := 0; err == nil; change++ {
		select {
		case <-stop:
			return nil
		case <-ticks:
			err = t.write([]int{unix.RTM_DELETE, unix.RTM_ADD}[change%2], change/2%1000)
		}
	}
	return err
}

func (t *BGPTable) write(kind, n int) error {
	return send(t.socket, route.RouteMessage{
		Version: unix.RTM_VERSION, Type: kind, Flags: unix.RTF_UP | unix.RTF_GATEWAY | unix.RTF_PROTO1,
		Addrs: []route.Addr{
			unix.RTAX_DST:     &route.Inet4Addr{IP: [4]byte{240 + byte(n>>16), byte(n >> 8), byte(n)}},
			unix.RTAX_GATEWAY: &route.Inet4Addr{IP: t.gateway.As4()},
			unix.RTAX_NETMASK: &route.Inet4Addr{IP: [4]byte{255, 255, 255}},
		},
	})
}

func send(socket int, request route.RouteMessage) error {
	message, err := request.Marshal()
	if err == nil {
		_, err = unix.Write(socket, message)
	}
	return err
}

// SetStaticARP gives an address an entry that cannot be learned over, which the arp of FreeBSD 14.0 fails to do.
func SetStaticARP(index uint16, ip netip.Addr, mac []byte) error {
	socket, err := unix.Socket(unix.AF_ROUTE, unix.SOCK_RAW, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket) //nolint:errcheck // Nothing is buffered.
	return send(socket, route.RouteMessage{
		Version: unix.RTM_VERSION, Type: unix.RTM_ADD, Flags: unix.RTF_HOST | unix.RTF_STATIC | unix.RTF_LLDATA,
		Addrs: []route.Addr{unix.RTAX_DST: &route.Inet4Addr{IP: ip.As4()}, unix.RTAX_GATEWAY: &route.LinkAddr{Index: int(index), Addr: mac}},
	})
}
