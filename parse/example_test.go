package parse_test

import (
	"fmt"
	"log"
	"os"

	"github.com/ngarp/ngarp/parse"
)

// This lists the ARP entries of the interface with index 24. A capture holds the
// dump as arp.bin.
func Example() {
	dump, err := os.ReadFile("../testdata/dumps/edge-14-i386/arp.bin")
	if err != nil {
		log.Fatal(err)
	}
	s := parse.NewScanner(dump, parse.Auto)
	for s.Next() {
		if s.Kind() != parse.KindNeighbor {
			continue
		}
		if n := s.Neighbor(); n.Index == 24 {
			fmt.Println(n.IP, n.MAC)
		}
	}
	if err := s.Err(); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 100.64.43.9 02:5b:00:00:00:2b
	// 100.64.43.1 a6:d0:0a:26:61:20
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
