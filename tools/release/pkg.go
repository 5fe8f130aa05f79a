package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
)

const (
	// prefix is the folder below which FreeBSD's packages are installed.
	prefix = "/usr/local"
	// sha256HexTag tells pkg(8) that the checksum after it is SHA-256 in hex.
	sha256HexTag = "1$"
)

// freebsdArch gives FreeBSD's name for each GOARCH, and pkg's older one, without which pkg install crashes.
var freebsdArch = map[string]struct{ name, legacy string }{
	"amd64": {"amd64", "x86:64"}, "arm64": {"aarch64", "aarch64:64"}, "386": {"i386", "x86:32"}, "arm": {"armv7", "armv7:32:el:eabi:hardfp"},
}

// pkg returns a package for pkg(8). That is a tar archive of two manifests, and
// then the files under their absolute names.
func (r *release) pkg(goarch string, program []byte) ([]byte, error) {
	entries, err := readExtras(func(e extra) string { return prefix + "/" + e.installed })
	if err != nil {
		return nil, err
	}
	entries = append(entries, entry{name: prefix + "/bin/ngarp", mode: modeProgram, data: program})
	// Under these names ngarp acts as the stock tools. The links are kept out of bin,
	// so that they replace nothing until an operator puts their folder on the PATH.
	for _, name := range []string{"arp", "ndp"} {
		entries = append(entries, entry{name: prefix + "/libexec/ngarp/" + name, mode: modeProgram, link: "../../bin/ngarp"})
	}

	sums, size := map[string]string{}, 0
	for _, e := range entries {
		// The checksum of a symbolic link is that of its target's name.
		sums[e.name] = fmt.Sprintf("%s%x", sha256HexTag, sha256.Sum256(append([]byte(e.link), e.data...)))
		size += len(e.data)
	}
	manifest := map[string]any{
		"name": "ngarp", "version": r.version, "origin": "net/ngarp", "categories": []string{"net"}, "prefix": prefix,
		"comment":    "Find the subscribers, entries and circuits of a router",
		"desc":       "ngarp finds subscribers and their ARP and NDP entries, netgraph nodes and VLAN circuits,\non routers with tens of thousands of interfaces.",
		"maintainer": r.maintainer, "www": "https://github.com/ngarp/ngarp", "licenselogic": "single", "licenses": []string{"BSD2CLAUSE"},
		"abi": "FreeBSD:*:" + freebsdArch[goarch].name, "arch": "freebsd:*:" + freebsdArch[goarch].legacy, "flatsize": size,
	}
	// The compact manifest is the full one without the list of files.
	compact, compactErr := json.Marshal(manifest)
	manifest["files"] = sums
	// An upgrade by pkg install keeps the operator's changes to a file that is listed here.
	manifest["config"] = []string{prefix + "/etc/newsyslog.conf.d/ngarp.conf"}
	full, fullErr := json.Marshal(manifest)
	if err := errors.Join(compactErr, fullErr); err != nil {
		return nil, err
	}
	return tarred(append([]entry{{name: "+COMPACT_MANIFEST", mode: modeData, data: compact}, {name: "+MANIFEST", mode: modeData, data: full}}, entries...), r.time)
}
