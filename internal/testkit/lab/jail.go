//go:build freebsd

package lab

// This file removes a vnet jail that has a netgraph graph. The kernel panics with "ng node won't die" if
// it meets a node there that another CPU is removing, as happens to each that has lost its last hook.

import (
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/ngbridge"
)

// inEndingJail is set in the environment of the copy of this program that RemoveJail starts.
const inEndingJail = "NGARP_LAB_ENDING_JAIL"

func init() {
	if os.Getenv(inEndingJail) == "" {
		return
	}
	if err := removeEveryNode(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

// RemoveJail removes the nodes of a vnet jail whose path is /, and then the jail.
func RemoveJail(name string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	inside := exec.Command("jexec", name, self)
	inside.Env = append(os.Environ(), inEndingJail+"=1")
	if output, err := inside.CombinedOutput(); err != nil {
		return fmt.Errorf("emptying jail %s: %w: %s", name, err, output)
	}
	return exec.Command("jail", "-r", name).Run()
}

// removeEveryNode tries each ID below that of its own socket, since the kernel cannot list thousands of nodes.
func removeEveryNode() error {
	k, err := kernel.Open()
	if err != nil {
		return err
	}
	graph, err := k.Netgraph()
	if err != nil {
		return err
	}
	own, err := graph.Node(ngbridge.Address{})
	if err != nil {
		return err
	}
	for id := own.ID - 1; id > 0; id-- {
		_ = graph.Shutdown(id) // Many have gone already.
	}
	graph.Close()
	time.Sleep(200 * time.Millisecond) // The last ones go on netgraph's threads.
	return nil
}
