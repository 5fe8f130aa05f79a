package main

import (
	"bytes"
	"errors"
	"runtime"
	"unsafe"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/command/plugin"
	"github.com/ngarp/ngarp/internal/query"
)

var (
	instance plugin.Plugin
	// lent keeps the host's buffers from the collector, by their address.
	lent = map[uint32][]byte{}

	errNotLent = errors.New("the pointer and length are not inside a buffer from ngarp_alloc")
)

// collectAbove is the size of heap at which the next call collects first.
var collectAbove uint64

// collect does what the runtime's background workers would. They get no turn in
// a module that runs only while it is called, and the heap would grow for ever.
func collect() {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	if stats.HeapAlloc > collectAbove {
		runtime.GC()
		runtime.ReadMemStats(&stats)
		collectAbove = stats.HeapAlloc*3/2 + 2<<20
	}
}

func addressOf(b []byte) uint32 { return uint32(uintptr(unsafe.Pointer(unsafe.SliceData(b)))) }

func packed(reply []byte) uint64 { return uint64(addressOf(reply))<<32 | uint64(len(reply)) }

// borrow trusts no pointer that it did not hand out.
func borrow(pointer, length uint32) ([]byte, bool) {
	if buf, ok := lent[pointer]; ok && uint64(length) <= uint64(len(buf)) {
		return buf[:length], true
	}
	for start, buf := range lent {
		if pointer >= start && uint64(pointer-start)+uint64(length) <= uint64(len(buf)) {
			return buf[pointer-start:][:length], true
		}
	}
	return nil, length == 0
}

//go:wasmexport ngarp_abi
func abi() int32 { return plugin.ABI }

//go:wasmexport ngarp_alloc
func alloc(length uint32) uint32 {
	if length > capture.DefaultLimit {
		return 0
	}
	collect()
	buf := make([]byte, max(length, 1))
	lent[addressOf(buf)] = buf
	return addressOf(buf)
}

//go:wasmexport ngarp_free
func free(pointer uint32) { delete(lent, pointer) }

//go:wasmexport ngarp_load
func load(slot int32, pointer, length uint32) uint64 {
	collect()
	data, ok := borrow(pointer, length)
	if !ok {
		return packed(instance.Fail(query.StatusError, errNotLent))
	}
	// The host may write into its buffer again.
	return packed(instance.Load(slot, bytes.Clone(data)))
}

//go:wasmexport ngarp_query
func ask(pointer, length uint32) uint64 {
	collect()
	request, ok := borrow(pointer, length)
	if !ok {
		return packed(instance.Fail(query.StatusError, errNotLent))
	}
	return packed(instance.Query(request))
}

//go:wasmexport ngarp_drop
func drop(slot int32) { instance.Drop(slot) }
