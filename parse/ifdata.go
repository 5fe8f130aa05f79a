package parse

// Counters is the traffic that an interface has carried since it was made.
type Counters struct {
	InPackets     uint64 // InPackets counts the packets received.
	InErrors      uint64 // InErrors counts the errors in receiving.
	OutPackets    uint64 // OutPackets counts the packets sent.
	OutErrors     uint64 // OutErrors counts the errors in sending.
	Collisions    uint64 // Collisions counts the collisions on a shared medium.
	InBytes       uint64 // InBytes counts the bytes received.
	OutBytes      uint64 // OutBytes counts the bytes sent.
	InMulticasts  uint64 // InMulticasts counts the multicast packets received.
	OutMulticasts uint64 // OutMulticasts counts the multicast packets sent.
	InDrops       uint64 // InDrops counts the packets that were received and then dropped.
}

// ifDataLayout holds the offsets that differ between the layouts of struct if_data.
// Before FreeBSD 11 many of its fields were words, and so depended on the ABI.
type ifDataLayout struct {
	baudrate, counters, epoch int // These are ifi_baudrate, ifi_ipackets and ifi_epoch.
	width                     int // This is the size of the baud rate and of each counter.
}

var (
	ifDataCurrent  = ifDataLayout{baudrate: 16, counters: 24, epoch: 128, width: sizeofInt64}
	ifDataOld64    = ifDataLayout{baudrate: 24, counters: 32, epoch: 128, width: sizeofInt64}
	ifDataOld32    = ifDataLayout{baudrate: 16, counters: 20, epoch: 72, width: sizeofInt}
	ifDataOldest32 = ifDataLayout{baudrate: 16, counters: 20, epoch: 68, width: sizeofInt}
)

// An if_data states its own size, and the size tells which layout it has.
const (
	sizeofIfData        = 152 // FreeBSD 11 and later have this on every ABI.
	sizeofIfDataOld64   = 152 // Earlier releases have this on 64-bit machines.
	sizeofIfDataOldARM  = 96  // FreeBSD 10 has this on arm, where time_t has 64 bits.
	sizeofIfDataOldI386 = 84  // FreeBSD 10 has this on i386.
	smallestIfData      = 80  // FreeBSD 9 has this on i386.
)

// oldIfData reports whether an if_data is from before FreeBSD 11. The byte that
// held its size then is now the high byte of a 16-bit size, and so is zero.
func oldIfData(data []byte) bool { return data[oldIfiDatalen] != 0 }

func ifDataSize(data []byte) int {
	if oldIfData(data) {
		return int(data[oldIfiDatalen])
	}
	return int(data[ifiDatalen])
}

// ifDataLayoutOf returns the layout of an if_data, or nil if no release has one of
// its size. A larger one than today's is taken to have new fields at its end.
func ifDataLayoutOf(data []byte) *ifDataLayout {
	size := ifDataSize(data)
	if !oldIfData(data) {
		if size >= sizeofIfData {
			return &ifDataCurrent
		}
		return nil
	}
	// In the sysctl NET_RT_IFLISTL, FreeBSD 10.4 adds one word to each size.
	switch size {
	case sizeofIfDataOld64, sizeofIfDataOld64 + sizeofInt64:
		return &ifDataOld64
	case sizeofIfDataOldI386, sizeofIfDataOldI386 + sizeofInt, sizeofIfDataOldARM, sizeofIfDataOldARM + sizeofInt:
		return &ifDataOld32
	case smallestIfData:
		return &ifDataOldest32
	}
	return nil
}

func (l *ifDataLayout) number(data []byte, at int) uint64 {
	if l.width == sizeofInt {
		return uint64(le.Uint32(data[at:]))
	}
	return le.Uint64(data[at:])
}

func (i *Interface) readIfData(data []byte) {
	l := ifDataLayoutOf(data)
	i.Type, i.HeaderLen, i.LinkState = IfType(data[ifiType]), data[ifiHdrlen], LinkState(data[ifiLinkState])
	i.MTU, i.Epoch, i.Baudrate = le.Uint32(data[ifiMTU:]), le.Uint32(data[l.epoch:]), l.number(data, l.baudrate)
	if oldIfData(data) {
		// FreeBSD 10 keeps a power of ten apart, so that a fast line's rate fits a word.
		for range data[oldIfiBaudratePF] {
			i.Baudrate *= 10
		}
	}
}

func readCounters(data []byte) Counters {
	l := ifDataLayoutOf(data)
	nth := func(n int) uint64 { return l.number(data, l.counters+n*l.width) }
	return Counters{
		InPackets: nth(ifiIpackets), OutPackets: nth(ifiOpackets),
		InErrors: nth(ifiIerrors), OutErrors: nth(ifiOerrors),
		InBytes: nth(ifiIbytes), OutBytes: nth(ifiObytes),
		InMulticasts: nth(ifiImcasts), OutMulticasts: nth(ifiOmcasts),
		Collisions: nth(ifiCollisions), InDrops: nth(ifiIqdrops),
	}
}
