package ngbridge_test

import (
	"fmt"
	"log"
	"os"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

func Example() {
	iflist, _ := os.ReadFile("../testdata/dumps/edge/iflist.bin")
	replies, _ := os.ReadFile("../testdata/dumps/edge/netgraph.bin")
	interfaces, err := join.NewInterfaces(iflist, parse.Auto)
	if err != nil {
		log.Fatal(err)
	}
	host := join.Host{Interfaces: interfaces}
	graph, err := ngbridge.FromRecording(replies, host)
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range []string{"subscriber-0001", "pppoe0", "ngeth10"} {
		port := graph.Port(host.ByName(name), nil)
		fmt.Printf("%s: node %v: %v%s\n", name, port.Node, port.Circuit, port.Note)
	}
	// Output:
	// subscriber-0001: node ngeth1: epair0a:100.11
	// pppoe0: node ng1: epair0a:400
	// ngeth10: node ngeth10: node ngeth10 has no hook
}
