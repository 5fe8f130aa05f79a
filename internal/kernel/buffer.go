package kernel

// wirer is a [System] that can hold memory in place.
type wirer interface {
	// Wire keeps a buffer's pages mapped until unwire is called. It does nothing if that is not allowed.
	Wire(buf []byte) (unwire func())
}

// buffers is the memory of large dumps. The kernel wires each page of a buffer before
// it writes a dump, and unwires it afterwards. A buffer that is wired
// already is spared that, so one that will be used twice is wired by hand.
type buffers struct {
	// returned is the memory of a dump that is no longer in use.
	returned []byte
	// lending says that the dump which is being made will be returned.
	lending bool
	unwire  []func()
	// highestIndex is what the size of a dump is guessed from. It is kept because the kernel walks all interfaces to give it.
	highestIndex int
}

// bufferFor returns memory for a dump. A large buffer has room to spare, which
// costs nothing until it is used, so that a somewhat larger dump can reuse it.
func (k *Kernel) bufferFor(size int) (buf []byte) {
	switch {
	case size <= smallDump:
		return make([]byte, size)
	case size <= cap(k.returned):
		buf, k.returned = k.returned[:size], nil
		return buf
	}
	buf = make([]byte, size, size+size/4)
	if sys, ok := k.sys.(wirer); ok && k.lending {
		k.unwire = append(k.unwire, sys.Wire(buf))
	}
	return buf
}

// giveBack keeps the memory of a dump for the next, unless a larger one is kept already.
func (k *Kernel) giveBack(dump []byte) {
	if cap(dump) > cap(k.returned) {
		k.returned = dump
	}
}

// Release lets go of the memory that [Kernel.BorrowNeighbors] has kept for further dumps.
func (k *Kernel) Release() {
	for _, unwire := range k.unwire {
		unwire()
	}
	k.buffers = buffers{}
}
