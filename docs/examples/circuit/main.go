// Command circuit is the README's example of package router: it prints the
// circuit of an address in a capture.
package main

import (
	"context"
	"fmt"
	"log"
	"net/netip"

	"github.com/ngarp/ngarp/router"
)

func main() {
	r, err := router.OpenCapture("testdata/dumps/edge")
	if err != nil {
		log.Fatal(err)
	}
	ip := netip.MustParseAddr("100.64.1.2")
	snap, err := r.Read(context.Background(), router.Need{Circuits: true, Addresses: []netip.Addr{ip}})
	if err != nil {
		log.Fatal(err)
	}
	for _, entry := range snap.Entries {
		if entry.IP == ip {
			fmt.Println(entry.Circuit()) // It prints epair0a:100.11.
		}
	}
}
