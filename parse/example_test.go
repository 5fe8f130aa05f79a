package parse_test

import (
	"fmt"
	"log"
	"os"

	"github.com/ngarp/ngarp/parse"
)

// This lists the ARP entries of a dump. A capture holds that dump as arp.bin.
func Example() {
	dump, err := os.ReadFile("../testdata/dumps/edge-14-i386/arp.bin")
	if err != nil {
		log.Fatal(err)
	}
	s := parse.NewScanner(dump, parse.Auto)
	for s.Next() {
		if n := s.Neighbor(); s.Kind() == parse.KindNeighbor && n.Index == 24 {
			fmt.Println(n.IP, n.MAC)
		}
	}
	if err := s.Err(); err != nil {
		log.Fatal(err)
	}
	// Output:
}

// A dump that was cut short still gives every message before the cut.
func ExampleScanner_Err() {
	dump, err := os.ReadFile("../testdata/dumps/edge-14-i386/arp.bin")
	if err != nil {
		log.Fatal(err)
	}
	s := parse.NewScanner(dump[:400], parse.Auto)
	for s.Next() {
		n := s.Neighbor()
		fmt.Println(s.ABI(), n.IP, n.Index)
	}
	fmt.Println(s.Err())
	// Output:
	// ilp32 100.64.43.9 24
	// ilp32 100.64.43.1 24
	// offset 328: the data ends inside a message: it needs 164 bytes, 72 are left
}
