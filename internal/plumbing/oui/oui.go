// Package oui names the maker of a network card from its MAC, by the lists of the
// IEEE, nmap and Wireshark. The view of a subscriber uses it. No list is built in,
// since one would be out of date within weeks.
package oui

import (
	"errors"
	"fmt"
	"io"

	"github.com/ngarp/ngarp/internal/plumbing/textfile"
)

// maxSize is the size in bytes of the largest list that is read. The IEEE's has about 4 MB.
const maxSize = 64 << 20

const macBits = 48

// block is the MACs that start with the same bits. The prefix has just those bits.
type block struct {
	prefix uint64
	bits   int
}

// Makers has the name of the maker of each block of MACs.
type Makers map[block]string

// Add reads a list, which wins over earlier ones for a block that both have. The
// name is that of its file, for messages.
func (m Makers) Add(name string, r io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(r, maxSize+1))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > maxSize {
		return fmt.Errorf("%s: a list of vendors may have at most %d MiB", name, maxSize>>20)
	}
	l := list{makers: m}
	err = l.read(string(textfile.Normalize(data)))
	if err == nil && l.blocks == 0 {
		err = errors.New("it lists no maker")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// Of returns the maker of the smallest block that has a MAC, or nothing if it is not listed.
func (m Makers) Of(mac []byte) string {
	if len(m) == 0 || len(mac) != macBits/8 {
		return ""
	}
	var number uint64
	for _, b := range mac {
		number = number<<8 | uint64(b)
	}
	for bits := macBits; bits > 0; bits-- {
		if name, listed := m[block{number >> (macBits - bits), bits}]; listed {
			return name
		}
	}
	return ""
}
