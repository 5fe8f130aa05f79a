package join_test

import (
	"fmt"
	"log"
	"os"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

func ExampleTable() {
	arp, _ := os.ReadFile("../testdata/dumps/edge/arp.bin")
	iflist, _ := os.ReadFile("../testdata/dumps/edge/iflist.bin")
	interfaces, err := join.NewInterfaces(iflist, parse.Auto)
	if err != nil {
		log.Fatal(err)
	}
	table := join.Table{Interfaces: interfaces, Clock: join.Clock{Uptime: 181}}
	table.Keep = func(row *join.Row) bool {
		name := string(row.InterfaceName())
		return name == "vlan7" || name == "ng0"
	}
	if err := table.AddDump(arp, parse.Auto); err != nil {
		log.Fatal(err)
	}
	table.AddPeers()
	table.Sort()
	for _, row := range table.Rows {
		fmt.Printf("%v %v %s\n", row.IP, row.State, row.InterfaceName())
	}
	// Output:
	// 100.64.201.10 peer ng0
	// 100.64.42.1 local vlan7
	// 100.64.42.2 reachable vlan7
}
