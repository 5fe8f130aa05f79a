package capture

import (
	"bytes"
	"errors"
	"fmt"
)

// DefaultLimit is the most input that is read for one router, after decompression.
const DefaultLimit = 1 << 30

// These limits hold whatever the limit on all input is. Each is above what a
// router with 65,535 interfaces and a million entries needs.
const (
	mostMetadataBytes = 16 << 20
	mostLinksBytes    = 128 << 20
	mostTextBytes     = 512 << 20

	// mostLinks allows for an interface being replaced during the capture.
	mostLinks = 2 << 16
	// mostJSONValues leaves room for a million hosts on bridges.
	mostJSONValues = 4 << 20
	// mostArchiveMembers counts the files that are no part of a capture too.
	mostArchiveMembers = 10000
	// mostFIBs bounds the routing tables of one capture. A kernel can be given more, but none in use has.
	mostFIBs = 4096
)

// ErrTooLarge says that the input is past [Recording.Limit].
var ErrTooLarge = errors.New("the input is larger than the limit")

// errPastLimit says that a file is past a limit which the user cannot raise.
var errPastLimit = errors.New("the file is past a limit")

func pastLimit(most int64, units string) error {
	return fmt.Errorf("%w: it has more than %d %s, which no router needs", errPastLimit, most, units)
}

func isRefusal(err error) bool { return errors.Is(err, ErrTooLarge) || errors.Is(err, errPastLimit) }

// allowance is how many bytes a file may have, and the error for one with more.
type allowance struct {
	bytes    int64
	exceeded error
}

func (r *Recording) allowanceFor(kind Kind) allowance {
	left, most := r.limit()-r.used, int64(0)
	switch kind {
	case Metadata:
		most = mostMetadataBytes
	case Links:
		most = mostLinksBytes
	case Ngctl, StockText:
		most = mostTextBytes
	}
	if most != 0 && most < left {
		return allowance{most, pastLimit(most, "bytes")}
	}
	return allowance{left, fmt.Errorf("%w of %d bytes", ErrTooLarge, r.limit())}
}

// checkJSONSize refuses JSON that would take many times its size to decode. Every
// value but the first of a list follows a comma, so the commas bound the values.
func checkJSONSize(data []byte) error {
	const fewestBytesPerValue = 12
	if most := min(mostJSONValues, 2*mostLinks+len(data)/fewestBytesPerValue); bytes.Count(data, []byte(",")) > most {
		return pastLimit(int64(most), "JSON values in "+fmt.Sprint(len(data))+" bytes")
	}
	return nil
}
