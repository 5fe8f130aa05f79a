package kernel_test

import (
	"bytes"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/parse"
)

// i386Kernel cuts the four bytes by which struct ifmibdata is shorter on i386.
type i386Kernel struct{ *scripted.Kernel }

func (k i386Kernel) Sysctl(mib []int32, buf []byte) (int, error) {
	n, err := k.Kernel.Sysctl(mib, buf)
	return n - 4, err
}

// The expected bytes are written out from FreeBSD's structs, for a 64-bit host.
func TestChangesAreEncodedAsTheKernelExpects(t *testing.T) {
	name := func(text string) string { return fmt.Sprintf("%-32x", text) }
	zeros := func(count int) string { return strings.Repeat("00", count) }
	sin := func(ip string) string { return "1002 0000" + ip + zeros(8) }
	sin6 := func(ip string) string { return "1c1c" + zeros(6) + ip + zeros(4) }
	ngeth0, ipv4, ipv6 := name("ngeth0"), netip.MustParsePrefix("192.0.2.1/25"), netip.MustParsePrefix("2001:db8::1/64")
	in6Alias := ngeth0 + sin6("20010db8"+zeros(11)+"01") + zeros(28) + sin6("ffffffffffffffff"+zeros(8)) + zeros(4)
	fake := scripted.FromFolder(t, recorded.Path("edge"))
	k, i386 := kernel.New(fake), kernel.New(i386Kernel{fake})
	create := func(protocol kernel.VLANProtocol) error {
		_, err := k.CreateVLAN("vlan9", kernel.VLANConfig{Parent: "ngeth0", Tag: 410, Protocol: protocol})
		return err
	}
	cases := []struct {
		err  error
		want string
	}{
		{k.SetUp("ngeth0", false), "80206910" + ngeth0 + "4288"},
		{k.SetMTU("ngeth0", 1492), "80206934" + ngeth0 + "d405"},
		{k.Rename("ngeth0", "x"), "80206928" + ngeth0 + "|78"},
		{k.SetDescription("ngeth0", "hi"), "80206929" + ngeth0 + "03|6869"},
		{k.SetIPv6Disabled("ngeth0", true), "c048696d" + ngeth0 + zeros(20) + "29"},
		{k.SetMAC("ngeth0", parse.MAC{2, 0, 0x5e, 0x10, 0, 0x30}), "8020693c" + ngeth0 + "0612 02005e100030"},
		{create(kernel.Dot1Q), "c020697c" + name("vlan9") + "|" + ngeth0 + "9a01 0081"},
		{create(kernel.Dot1AD), "c020697c" + name("vlan9") + "|" + ngeth0 + "9a01 a888"},
		{k.SetVLAN("vlan7", kernel.VLANConfig{Parent: "ngeth0", Tag: 2, Protocol: kernel.Dot1Q}), "80206939" + name("vlan7") + "|" + ngeth0 + "0200 0081"},
		{k.DeleteAddress("ngeth0", ipv4.Addr()), "80206919" + ngeth0 + sin("c0000201")},
		{k.AddAddress("ngeth0", ipv4, netip.Addr{}), "8044692b" + ngeth0 + sin("c0000201") + zeros(16) + sin("ffffff80")},
		{k.AddAddress("ngeth0", ipv6, netip.Addr{}), "8088691b" + in6Alias + zeros(16) + "ffffffff ffffffff"},
		{i386.AddAddress("ngeth0", ipv6, netip.Addr{}), "807c691b" + in6Alias + zeros(8) + "ffffffff ffffffff"},
	}
	var got, want []string
	for _, c := range cases {
		want = append(want, tidyHex(c.want))
		if c.err != nil {
			t.Errorf("%s: %v", c.want, c.err)
		}
	}
	for _, c := range fake.Changes {
		got = append(got, strings.TrimSuffix(fmt.Sprintf("%x%x|%x", c.Request, bytes.TrimRight(c.Arg, "\x00"), bytes.TrimRight(c.Data, "\x00")), "|"))
	}
	recorded.Same(t, got, want)
}

// tidyHex fills padded names with zeros, drops spaces, and drops trailing zero bytes.
func tidyHex(text string) string {
	parts := strings.Split(text, "|")
	for i, part := range parts {
		part = strings.ReplaceAll(strings.ReplaceAll(part, "  ", "00"), " ", "")
		for strings.HasSuffix(part, "00") {
			part = part[:len(part)-2]
		}
		parts[i] = part
	}
	return strings.Join(parts, "|")
}
