package resolve

import (
	"context"
	"net"
	"net/netip"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestLookupsShareOneDeadline(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var addresses []netip.Addr
		for i := range 200 {
			addresses = append(addresses, netip.AddrFrom4([4]byte{192, 0, 2, byte(i % 100)}))
		}
		lookup := func(ctx context.Context, address string) ([]string, error) {
			switch address {
			case "192.0.2.0":
				<-ctx.Done()
				return nil, ctx.Err()
			case "192.0.2.1":
				return nil, &net.DNSError{IsNotFound: true}
			}
			time.Sleep(time.Second)
			return []string{"host." + address + "."}, nil
		}
		start := time.Now() // on a made-up clock
		names, err := lookUpNames(lookup, addresses, 3*time.Second)
		if len(names) != 98 || names[addresses[2]] != "host.192.0.2.2" || time.Since(start) != 3*time.Second || err == nil || !strings.HasPrefix(err.Error(), "1 of 100") {
			t.Errorf("%d names after %v: %v", len(names), time.Since(start), err)
		}
	})
}
