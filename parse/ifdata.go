package parse

// Counters is the traffic that an interface has carried.
type Counters struct {
	InPackets, InErrors, OutPackets, OutErrors, Collisions  uint64
	InBytes, OutBytes, InMulticasts, OutMulticasts, InDrops uint64
}

// ifDataLayout holds the offsets that differ between the layouts of if_data.
type ifDataLayout struct {
	baudrate, counters, epoch int
	width                     int // of the baud rate and of each counter
}

var (
	ifDataCurrent  = ifDataLayout{baudrate: 16, counters: 24, epoch: 128, width: 8} // 11 and later, every ABI
	ifDataOld64    = ifDataLayout{baudrate: 24, counters: 32, epoch: 128, width: 8}
	ifDataOld32    = ifDataLayout{baudrate: 16, counters: 20, epoch: 72, width: 4}
	ifDataOldest32 = ifDataLayout{baudrate: 16, counters: 20, epoch: 68, width: 4} // 9 on i386
)

const smallestIfData = 80

// oldIfData tells the layouts apart: before FreeBSD 11 the size is byte 7,
// which has since been the zero high byte of a 16-bit size.
func oldIfData(data []byte) bool { return data[7] != 0 }

func ifDataSize(data []byte) int {
	if oldIfData(data) {
		return int(data[7])
	}
	return int(data[6])
}

func ifDataLayoutOf(data []byte) *ifDataLayout {
	size := ifDataSize(data)
	if !oldIfData(data) {
		if size >= 152 {
			return &ifDataCurrent
		}
		return nil
	}
	// The second size of each pair is 10.4's NET_RT_IFLISTL, one word longer.
	switch size {
	case 152, 160:
		return &ifDataOld64
	case 84, 88, 96, 100:
		return &ifDataOld32
	case smallestIfData:
		return &ifDataOldest32
	}
	return nil
}

func (l *ifDataLayout) number(data []byte, at int) uint64 {
	if l.width == 4 {
		return uint64(le.Uint32(data[at:]))
	}
	return le.Uint64(data[at:])
}

func (i *Interface) readIfData(data []byte) {
	l := ifDataLayoutOf(data)
	i.Type, i.HeaderLen, i.LinkState = IfType(data[0]), data[3], LinkState(data[4])
	i.MTU, i.Epoch, i.Baudrate = le.Uint32(data[8:]), le.Uint32(data[l.epoch:]), l.number(data, l.baudrate)
	if oldIfData(data) {
		for range data[6] { // FreeBSD 10 scales the rate by a power of ten
			i.Baudrate *= 10
		}
	}
}

func readCounters(data []byte) Counters {
	l := ifDataLayoutOf(data)
	nth := func(n int) uint64 { return l.number(data, l.counters+n*l.width) }
	return Counters{nth(0), nth(1), nth(2), nth(3), nth(4), nth(5), nth(6), nth(7), nth(8), nth(9)}
}
