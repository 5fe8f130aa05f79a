package join

import (
	"encoding/binary"

	"github.com/ngarp/ngarp/parse"
)

// LastChange returns the Unix time at which the interface last got a setting, or went up or down, if its record tells.
func (i *Interface) LastChange() (unix int64, known bool) {
	s := parse.NewScanner(i.records, i.abi)
	s.Next()
	// The seconds come first, and their low 32 bits are enough whatever the size of time_t.
	var seconds [4]byte
	copy(seconds[:], s.LastChange())
	unix = int64(binary.LittleEndian.Uint32(seconds[:]))
	return unix, unix != 0
}
