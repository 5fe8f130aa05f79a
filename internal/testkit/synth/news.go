package synth

import "github.com/ngarp/ngarp/parse"

// Departure returns the RTM_IFANNOUNCE that says that an interface has gone.
func Departure(index uint16) []byte {
	w := AMD64.begin(nil, parse.TypeIfAnnounce)
	w.put(2, uint64(index))
	w.name(16, "gone")
	w.put(2, 1) // This is IFAN_DEPARTURE.
	return w.finish()
}

// NetlinkDescription returns an RTM_NEWLINK of a dump that holds only an index and a description.
func NetlinkDescription(sequence uint32, index uint16, description string) []byte {
	const iflaIfAlias = 20
	w := beginNetlink(parse.NetlinkNewLink, sequence)
	w.put(4, 0, uint64(index), 0, 0)
	if description != "" {
		w.attribute(iflaIfAlias, append([]byte(description), 0))
	}
	return w.finishNetlink()
}
