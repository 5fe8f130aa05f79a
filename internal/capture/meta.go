package capture

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/netip"
	"unicode/utf8"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// FormatVersion is the version of the captures that this release writes.
const FormatVersion = 4

// Meta is meta.json. Any key may be absent.
type Meta struct {
	FormatVersion int    `json:"format_version,omitempty"`
	Hostname      string `json:"hostname,omitempty"`
	Release       string `json:"release,omitempty"`
	OSRelDate     int    `json:"osreldate,omitempty"`
	Arch          string `json:"arch,omitempty"`
	ABI           string `json:"abi,omitempty"`
	Uptime        int64  `json:"uptime,omitempty"`
	Unix          int64  `json:"unixtime,omitempty"`
	// ARPLifetime, StaleLifetime and ProbedFor are those of [join.Clock].
	ARPLifetime   int64 `json:"arp_max_age,omitempty"`
	StaleLifetime int64 `json:"nd6_gctimer,omitempty"`
	ProbedFor     int64 `json:"probed_for,omitempty"`
	// CountedAt is that of [join.Clock], in milliseconds.
	CountedAt    int64         `json:"counted_at_ms,omitempty"`
	NoForwarding join.Families `json:"no_forwarding,omitzero"`
	// Members gives the size of each other file, so that a loss shows.
	Members map[string]int64 `json:"members,omitempty"`
	// Assembled says that the files were packed from others that are not sure to be of one time.
	Assembled bool `json:"assembled,omitempty"`
	// Missing says, by file name, why a file is absent or incomplete.
	Missing map[string]string `json:"missing,omitempty"`
	Doubted []Entry           `json:"doubted,omitempty"`
	// UnlistedFIBsUnknown says that an interface with no FIB in links.json was not
	// asked about. Otherwise such an interface is in FIB 0.
	UnlistedFIBsUnknown bool `json:"unlisted_fibs_unknown,omitempty"`
	// UnlistedRoutes says, by FIB, what the routes lack of a table that was too large to walk.
	UnlistedRoutes map[uint16]*source.Unlisted `json:"unlisted_routes,omitempty"`
}

// Entry names a neighbor whose interface changed while the capture was taken.
type Entry struct {
	IP    netip.Addr `json:"ip"`
	Index uint16     `json:"ifindex"`
}

func parseMeta(data []byte) (meta Meta, err error) {
	var version struct {
		Number int `json:"format_version"`
	}
	if err := decodeJSON(data, &version); err != nil {
		return meta, err
	}
	if version.Number > FormatVersion {
		return meta, fmt.Errorf("the capture has format version %d, and this ngarp reads up to version %d; use a newer ngarp",
			version.Number, FormatVersion)
	}
	err = decodeJSON(data, &meta)
	// Version 1 never asked a kernel for FIBs. Only a capture of a live kernel has a
	// host name, and a folder that was merely packed keeps the FIBs of its links.json.
	if meta.FormatVersion == 1 && meta.Hostname != "" {
		meta.UnlistedFIBsUnknown = true
	}
	return meta, err
}

func (c Contents) detectABI() string {
	for _, kind := range []Kind{ARP, NDP, InterfaceList} {
		if abi := parse.Detect(c.Files[kind]); abi != parse.Auto {
			return abi.String()
		}
	}
	return ""
}

// decodeJSON is json.Unmarshal with the line of a fault.
func decodeJSON(data []byte, into any) error {
	if err := checkJSONSize(data); err != nil {
		return err
	}
	err := json.Unmarshal(data, into)
	lineOf := func(offset int64) int {
		return 1 + bytes.Count(data[:min(max(offset, 0), int64(len(data)))], []byte("\n"))
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		if len(data) > 0 && data[0] >= utf8.RuneSelf {
			return fmt.Errorf("line 1: the file starts with %+q; save it as UTF-8 with no byte-order mark", data[:min(len(data), utf8.UTFMax)])
		}
		return fmt.Errorf("line %d: %w", lineOf(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("line %d: %s cannot be a JSON %s", lineOf(wrong.Offset), cmp.Or(wrong.Field, "the value"), wrong.Value)
	}
	return err
}
