package live

import "github.com/ngarp/ngarp/join"

// readSettings reads the sysctls that entries and subscribers are judged by. One that cannot be read stays unknown.
func (r *reader) readSettings() {
	seconds := func(name string) int64 {
		value, _ := r.Kernel.Setting(name)
		return int64(value)
	}
	isOff := func(name string) bool {
		value, err := r.Kernel.Setting(name)
		return err == nil && value == 0
	}
	r.out.Clock.ARPLifetime, r.out.Clock.StaleLifetime = seconds("net.link.ether.inet.max_age"), seconds("net.inet6.icmp6.nd6_gctimer")
	r.out.NoForwarding = join.Families{IPv4: isOff("net.inet.ip.forwarding"), IPv6: isOff("net.inet6.ip6.forwarding")}
}
