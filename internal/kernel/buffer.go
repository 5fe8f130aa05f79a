package kernel

// buffers is the memory of large dumps. Fresh pages cost the kernel more than a dump does, so they are used again.
type buffers struct {
	// returned is the memory of a dump that is no longer in use.
	returned []byte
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
	return make([]byte, size, size+size/4)
}

// GiveBack keeps the memory of a dump for the next, unless a larger one is kept already.
func (k *Kernel) GiveBack(dump []byte) {
	if cap(dump) > cap(k.returned) {
		k.returned = dump
	}
}

// Release lets go of the memory that is kept for further dumps.
func (k *Kernel) Release() { k.buffers = buffers{} }
