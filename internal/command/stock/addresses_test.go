package stock

import (
	"fmt"
	"net"
	"testing"

	"pgregory.net/rapid"
)

func TestAddressesAreWrittenAsPackageNetWritesThem(t *testing.T) {
	check := func(t interface{ Errorf(string, ...any) }, ip [4]byte, mac [6]byte) {
		got, want := appendAddresses([]byte("? ("), ip, &mac), fmt.Sprintf("? (%v) at %v", net.IP(ip[:]), net.HardwareAddr(mac[:]))
		if string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	for value := range 256 {
		b := byte(value)
		check(t, [4]byte{b, b, b, b}, [6]byte{b, b, b, b, b, b})
	}
	rapid.Check(t, func(t *rapid.T) { check(t, rapid.Make[[4]byte]().Draw(t, "ip"), rapid.Make[[6]byte]().Draw(t, "mac")) })
}
