package capture

import (
	"bytes"
	"fmt"

	"github.com/ngarp/ngarp/internal/capture/stocktext"
	"github.com/ngarp/ngarp/internal/plumbing/textfile"
	"github.com/ngarp/ngarp/parse"
)

const trafficAdvice = "a trace of packets, which has no tables; run ngarp capture on the router, or save the output of arp -an"

// foreignFormats are the files that people are likely to try, by their first bytes.
var foreignFormats = [...]struct{ magic, advice string }{
	{"PK\x03\x04", "a zip archive; unpack it with unzip, and give the folder"},
	{"PK\x05\x06", "an empty zip archive"},
	{"7z\xbc\xaf\x27\x1c", "a 7-Zip archive; unpack it with 7z x, and give the folder"},
	{"\xfd7zXZ\x00", "compressed with xz; unpack it first, as in: xz -dc FILE | ngarp list --from -"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first, as in: zstd -dc FILE | ngarp list --from -"},
	{"BZh", "compressed with bzip2; unpack it first, as in: bzip2 -dc FILE | ngarp list --from -"},
	{"\xd4\xc3\xb2\xa1", "a pcap file, " + trafficAdvice},
	{"\xa1\xb2\xc3\xd4", "a pcap file, " + trafficAdvice},
	{"\x4d\x3c\xb2\xa1", "a pcap file, " + trafficAdvice},
	{"\xa1\xb2\x3c\x4d", "a pcap file, " + trafficAdvice},
	{"\x0a\x0d\x0d\x0a", "a pcapng file, " + trafficAdvice},
}

// notADump explains why the start of a file is of no known kind.
func notADump(name string, head []byte) error {
	if len(head) == 0 {
		return fmt.Errorf("%s: the file is empty, and so is no dump or capture", name)
	}
	for _, format := range foreignFormats {
		if bytes.HasPrefix(head, []byte(format.magic)) {
			return fmt.Errorf("%s: this is %s", name, format.advice)
		}
	}
	if system := otherBSD(head); system != "" {
		return fmt.Errorf("%s: this looks like a routing dump of %s, another BSD; ngarp reads only FreeBSD's, so use that system's own arp", name, system)
	}
	if looksLikeRouting(head) {
		s := parse.NewScanner(head, parse.Auto)
		if !s.Next() {
			return fmt.Errorf("%s: not a dump, or a damaged one: %w", name, s.Err())
		}
	}
	if advice := stocktext.Foreign(textfile.Normalize(head)); advice != "" {
		return fmt.Errorf("%s: %s", name, advice)
	}
	reach := ""
	if len(head) >= headSize {
		reach = fmt.Sprintf("; such text must start within the first %d KiB", headSize>>10)
	}
	return fmt.Errorf("%s: not a capture, a kernel dump, or UTF-8 text from arp, ndp, ifconfig or ngctl: offset 0 holds %+q%s", name, head[:min(len(head), 16)], reach)
}

// otherBSD names the system that wrote a routing message, unless that is FreeBSD or
// cannot be told. All start a message with its length, a version and a type.
func otherBSD(head []byte) string {
	const (
		shortest, longest = 64, 2048
		highestType       = 0x18
		// OpenBSD shares FreeBSD's version, but follows it with the size of the header.
		openBSDHeader = 96
		// macOS shares it too, but its shorter header puts the first address elsewhere.
		macOSHeader                 = 92
		macOSIPv4, macOSIPv6        = "\x10\x02", "\x1c\x1e"
		netBSD, freeBSD, dragonFly7 = 4, 5, 7
	)
	if len(head) < openBSDHeader+2 || le.Uint16(head) < shortest || le.Uint16(head) > longest || head[3] == 0 || head[3] > highestType {
		return ""
	}
	switch version := head[2]; {
	case version == netBSD:
		return "NetBSD"
	case version > freeBSD && version <= dragonFly7:
		return "DragonFly"
	case version != freeBSD || parse.Type(head[3]) != parse.TypeGet:
		return ""
	}
	if s := parse.NewScanner(head, parse.Auto); s.Next() && s.Kind() != parse.KindUnknown {
		return ""
	}
	isMacOSLength := le.Uint16(head) < shortestFreeBSDEntry
	switch address := string(head[macOSHeader : macOSHeader+2]); {
	case le.Uint16(head[4:]) == openBSDHeader && head[openBSDHeader] != 0:
		return "OpenBSD"
	case isMacOSLength && (address == macOSIPv4 || address == macOSIPv6):
		return "macOS"
	}
	return ""
}

// shortestFreeBSDEntry is the length of an ARP entry on a 32-bit FreeBSD.
const shortestFreeBSDEntry = 164
