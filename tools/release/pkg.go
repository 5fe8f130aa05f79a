package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
)

const prefix = "/usr/local"

var freebsdArch = map[string]string{"amd64": "amd64", "arm64": "aarch64", "386": "i386", "arm": "armv7"}

// pkg returns a package for pkg-add(8): two manifests, and then the files under
// their absolute names.
func (r *release) pkg(goarch string, program []byte) ([]byte, error) {
	entries, err := readExtras(func(e extra) string { return prefix + "/" + e.installed })
	if err != nil {
		return nil, err
	}
	entries = append(entries, entry{name: prefix + "/bin/ngarp", mode: 0o755, data: program})
	// The links are on nobody's PATH until an operator puts their folder there.
	for _, name := range []string{"arp", "ndp"} {
		entries = append(entries, entry{name: prefix + "/libexec/ngarp/" + name, mode: 0o755, link: "../../bin/ngarp"})
	}

	sums, size := map[string]string{}, 0
	for _, e := range entries {
		sums[e.name], size = fmt.Sprintf("1$%x", sha256.Sum256(append([]byte(e.link), e.data...))), size+len(e.data)
	}
	manifest := map[string]any{
		"name": "ngarp", "version": r.version, "origin": "net/ngarp", "categories": []string{"net"}, "prefix": prefix,
		"comment":    "ARP and NDP entries with their netgraph node and circuit",
		"desc":       "ngarp lists ARP and NDP entries with their interface, netgraph node and VLAN circuit,\non routers with tens of thousands of interfaces.",
		"maintainer": "unknown", "www": "unknown", "licenselogic": "single", "licenses": []string{"BSD2CLAUSE"},
		"abi": "FreeBSD:*:" + freebsdArch[goarch], "flatsize": size,
	}
	compact, compactErr := json.Marshal(manifest)
	manifest["files"] = sums
	full, fullErr := json.Marshal(manifest)
	if err := errors.Join(compactErr, fullErr); err != nil {
		return nil, err
	}
	return tarred(append([]entry{{name: "+COMPACT_MANIFEST", mode: 0o644, data: compact}, {name: "+MANIFEST", mode: 0o644, data: full}}, entries...), r.time)
}
