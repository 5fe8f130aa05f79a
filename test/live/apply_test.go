//go:build freebsd

package livetest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/command/apply"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/lab"
)

var (
	provisioned  = flag.Int("provisioned", 40, "how many subscribers apply and the script each set up")
	provisioning = flag.String("script", "", "the script to compare apply with, in place of the lab's")
	kills        = flag.Int("kills", 5, "how often apply is killed")
)

func (v vnet) apply(file string, options ...string) string {
	v.t.Helper()
	return v.sh("%s apply %s %s", ngarp, strings.Join(options, " "), saved(v.t, file))
}

// isRight fails unless a run finds nothing to change.
func (v vnet) isRight(file string) {
	v.t.Helper()
	if output := v.apply(file); output != "no differences\n" {
		v.t.Errorf("a further run still changed:\n%s", output)
	}
}

func TestApplyGivesWhatTheScriptGives(t *testing.T) {
	byScript, byApply := newVnet(t), newVnet(t)
	script := *provisioning
	if script == "" {
		script = saved(t, lab.ProvisionScript)
	}
	file := ok(t, "sh", script, fmt.Sprint(*provisioned), "csv")
	// The other lookup algorithms can lag behind the routing table, and stock route and arp then fail.
	byScript.sh("sysctl -i net.route.algo.inet.algo=radix4")
	start := time.Now()
	byScript.sh("sh %s %d", script, *provisioned)
	t.Logf("the script took %v", time.Since(start))
	byApply.sh("ifconfig epair0 create mtu 1600 up")
	start = time.Now()
	byApply.apply(file)
	t.Logf("apply took %v", time.Since(start))
	want := byScript.stockView()
	sameView(t, "apply against the script", byApply.stockView(), want)
	for _, sign := range []string{"car node", "description: acct-", "UHS"} {
		if count := len(slices.DeleteFunc(slices.Clone(want), func(line string) bool { return !strings.Contains(line, sign) })); count < *provisioned {
			t.Errorf("the stock tools show %q only %d times", sign, count)
		}
	}
	byScript.isRight(file)
	byApply.isRight(file)

	far := byApply.newFarEnd()
	far.plugIn(host{101, 2, "802.1q", []string{"100.64.1.1/32", "198.18.0.3/32"}, "100.64.0.1", "02:5b:00:00:10:10"})
	if !byApply.reaches(0, "100.64.1.1") || !byApply.reaches(0, "198.18.0.3") {
		t.Error("the first subscriber does not answer")
	}
}

const (
	header = "circuit,description,interface,fib,kind,vlanproto,gateway,ip,mac,routes,limit_in,limit_out,state\n"
	// mixed has every kind of subscriber.
	mixed = header + `epair0a:100.10,dual,home,,,,100.64.0.1/32 2001:db8:a::1/64,100.64.1.10 2001:db8:a::2,02:aa:00:00:00:10,198.51.100.0/29 2001:db8:ff00::/56,5M,50M,
epair0a:100.11,named,shop,,,,198.18.1.1/30,198.18.1.2,02:aa:00:00:00:11,,,20M,
epair0a:100.12,off,,,,,100.64.0.1/32 198.18.2.1/30,100.64.1.12 198.18.2.2,02:aa:00:00:00:12,198.51.100.8/29,,,suspended
epair0a:110,single,,,,,100.64.0.1/32,100.64.1.13,,,,,
epair0a:200.10,ad,,,,802.1ad,100.64.0.1/32 2001:db8::1/128,100.64.2.10 2001:db8:b::2,,,,,
epair0a:200.20,other fib,,1,,802.1ad,100.64.0.1/32 2001:db8:c::1/64,100.64.1.10,,203.0.113.0/29,1G,1G,
epair0a:300.10,vlan,,,vlan,,100.64.0.1/32 fe80::1/64,100.64.3.10 fe80::2,,2001:db8:fe00::/56,,,
epair0a:301.10,vlan ad,office,1,vlan,802.1ad,198.18.3.1/30,,,,,,
epair0a:3000.1000,long name,farm,,vlan,,100.64.0.1/32,100.64.3.11,,,,,
epair0a:310,one tag,,,vlan,,100.64.0.1/32,100.64.3.12,,,,,
`
	// reshuffled has them swap circuits, names, addresses and routes, and change kinds, protocols, FIBs and limits. One goes, and one comes.
	reshuffled = header + `epair0a:100.11,dual,shop,1,,802.1ad,100.64.0.1/32 2001:db8:a::1/64,100.64.1.13 2001:db8:a::3,02:aa:00:00:00:20,2001:db8:ff00::/56,5M,,
epair0a:100.10,named,store,,,802.1ad,198.18.2.1/30,198.18.2.2,02:aa:00:00:00:11,198.51.100.0/29,7M,20M,
epair0a:100.12,off,,,,802.1ad,100.64.0.2/32 198.18.1.1/30,100.64.1.12 198.18.1.2,02:aa:00:00:00:12,198.51.100.8/29,1M,1M,suspended
epair0a:110,single,,,vlan,,100.64.0.1/32,100.64.1.10,,,,,
epair0a:200.10,ad,,,,802.1ad,100.64.0.1/32 2001:db8::1/128,100.64.2.10 2001:db8:b::2,,,9M,9M,
epair0a:200.20,other fib,,,,802.1ad,100.64.0.1/32 2001:db8:c::1/64,100.64.1.13,,203.0.113.0/29,100M,1G,
epair0a:300.11,vlan,,,vlan,,100.64.0.1/32 fe80::1/64,100.64.3.10 fe80::2,,2001:db8:fe00::/56,,,
epair0a:301.10,vlan ad,office,1,vlan,802.1ad,198.18.3.1/30,,,,,,suspended
epair0a:3000.1000,long name,farm,,vlan,,100.64.0.1/32,100.64.3.11,,,,,
epair0a:310.5,new,,,,,100.64.0.1/32,100.64.3.12,,,,,
`
)

// visit is a host, and the addresses of it that the router must reach from a FIB.
type visit struct {
	host
	fib     int
	targets string
}

func (v vnet) visit(far vnet, visits ...visit) {
	v.t.Helper()
	for _, to := range visits {
		unplug := far.plugIn(to.host)
		for target := range strings.FieldsSeq(to.targets) {
			if !v.reaches(to.fib, target) {
				state := "ifconfig -a; netstat -rnF %d; arp -an; ndp -an; netstat -ss -p icmp6"
				v.t.Errorf("%s on %d.%d does not answer; the router has\n%s\nand the host\n%s", target, to.outer, to.inner, v.sh(state, to.fib), far.sh(state, 0))
			}
		}
		unplug()
	}
}

func TestExportAndApplyBuildTheSameRouter(t *testing.T) {
	first, far := newRouter(t)
	first.apply(mixed)
	first.isRight(mixed)
	built := first.stockView()
	exported := first.sh("%s export", ngarp)
	if got, want := strings.Count(exported, "\n"), strings.Count(mixed, "\n"); got != want {
		t.Errorf("the export has %d lines, want %d:\n%s", got, want, exported)
	}
	second, _ := newRouter(t)
	second.apply(exported)
	if again := second.sh("%s export", ngarp); again != exported {
		t.Errorf("the second export is\n%s\nand the first\n%s", again, exported)
	}
	sameView(t, "the second router", second.stockView(), built)

	const gateway = "100.64.0.1"
	first.visit(far,
		visit{host{100, 10, "802.1q", []string{"100.64.1.10/32", "198.51.100.1/32", "2001:db8:a::2/64", "2001:db8:ff00::1/128"}, gateway, "02:aa:00:00:00:10"},
			0, "100.64.1.10 198.51.100.1 2001:db8:a::2 2001:db8:ff00::1"},
		visit{host{100, 11, "802.1q", []string{"198.18.1.2/30"}, "", "02:aa:00:00:00:11"}, 0, "198.18.1.2"},
		visit{host{110, 0, "802.1q", []string{"100.64.1.13/32"}, gateway, ""}, 0, "100.64.1.13"},
		visit{host{200, 10, "802.1ad", []string{"100.64.2.10/32", "2001:db8:b::2/32"}, gateway, ""}, 0, "100.64.2.10 2001:db8:b::2"},
		visit{host{200, 20, "802.1ad", []string{"100.64.1.10/32", "203.0.113.1/32", "2001:db8:c::2/64"}, gateway, ""}, 1, "100.64.1.10 203.0.113.1 2001:db8:c::2"},
		visit{host{300, 10, "802.1q", []string{"100.64.3.10/32"}, gateway, ""}, 0, "100.64.3.10"},
		visit{host{301, 10, "802.1ad", []string{"198.18.3.2/30"}, "", ""}, 1, "198.18.3.2"},
		visit{host{3000, 1000, "802.1q", []string{"100.64.3.11/32"}, gateway, ""}, 0, "100.64.3.11"},
		visit{host{310, 0, "802.1q", []string{"100.64.3.12/32"}, gateway, ""}, 0, "100.64.3.12"},
	)
	unplug := far.plugIn(host{100, 12, "802.1q", []string{"100.64.1.12/32", "198.18.2.2/30"}, gateway, "02:aa:00:00:00:12"})
	if first.reaches(0, "100.64.1.12") {
		t.Error("a suspended subscriber answers")
	}
	first.apply("circuit,state\nepair0a:100.12,up\n")
	if !first.reaches(0, "100.64.1.12") || !first.reaches(0, "198.18.2.2") {
		t.Error("a subscriber who is no longer suspended does not answer")
	}
	unplug()
	first.apply("circuit,state\nepair0a:100.12,suspended\n")
	first.isRight(mixed)

	first.apply(reshuffled, "--prune")
	first.isRight(reshuffled)
	first.visit(far,
		visit{host{100, 11, "802.1ad", []string{"100.64.1.13/32", "2001:db8:a::3/64", "2001:db8:ff00::1/128"}, gateway, "02:aa:00:00:00:20"},
			1, "100.64.1.13 2001:db8:a::3 2001:db8:ff00::1"},
		visit{host{100, 10, "802.1ad", []string{"198.18.2.2/30", "198.51.100.1/32"}, "", "02:aa:00:00:00:11"}, 0, "198.18.2.2 198.51.100.1"},
		visit{host{110, 0, "802.1q", []string{"100.64.1.10/32"}, gateway, ""}, 0, "100.64.1.10"},
		visit{host{200, 10, "802.1ad", []string{"100.64.2.10/32"}, gateway, ""}, 0, "100.64.2.10"},
		visit{host{200, 20, "802.1ad", []string{"100.64.1.13/32", "2001:db8:c::2/64"}, gateway, ""}, 0, "100.64.1.13 2001:db8:c::2"},
		visit{host{300, 11, "802.1q", []string{"100.64.3.10/32"}, gateway, ""}, 0, "100.64.3.10"},
		visit{host{310, 5, "802.1q", []string{"100.64.3.12/32"}, gateway, ""}, 0, "100.64.3.12"},
	)
}

func TestApplyDisturbsNobody(t *testing.T) {
	router, far := newRouter(t)
	router.sh("ifconfig epair0a inet 192.0.2.1/24; ifconfig epair0a.7 create inet 198.18.7.1/24")
	far.sh("ifconfig wire inet 192.0.2.2/24")
	far.plugIn(host{7, 0, "802.1q", []string{"198.18.7.2/24"}, "", ""})
	far.plugIn(host{100, 10, "802.1q", []string{"100.64.1.10/32"}, "100.64.0.1", ""})
	const columns, row = "circuit,vlanproto,gateway,ip,limit_in,limit_out\n", "epair0a:100.10,,100.64.0.1/32,100.64.1.10,%[1]s,%[1]s\n"
	// The kernel ties the route to a shared gateway to the first who has it, and that one is suspended and removed below.
	first := columns + "epair0a:100.9,,100.64.0.1/32,100.64.1.9,,\n" + fmt.Sprintf(row, "5M")
	for _, file := range []string{first, first + "epair0a:200.10,802.1ad,,,,\n"} {
		router.apply(file)
		for _, address := range []string{"192.0.2.2", "198.18.7.2", "100.64.1.10"} {
			if !router.reaches(0, address) {
				t.Errorf("%s does not answer after\n%s", address, file)
			}
		}
	}

	var report strings.Builder
	ping := router.command("ping", "-q", "-c", "1000", "-i", "0.005", "100.64.1.10")
	ping.Stdout = &report
	must(t, ping.Start())
	ended := make(chan error, 1)
	go func() { ended <- ping.Wait() }()
	router.apply("circuit,state\nepair0a:100.9,suspended\n")
	runs := 0
	for ; len(ended) == 0; runs++ {
		// A neighbor with the same gateway comes and goes meanwhile.
		file := columns + fmt.Sprintf(row, []string{"10M", "", "900M"}[runs%3]) + "epair0a:7,,198.18.7.1/24,,,\n"
		router.apply(file+fmt.Sprintf("epair0a:100.%d,,100.64.0.1/32,100.64.1.11,1M,1M\n", 11+runs%2), "--prune")
	}
	must(t, <-ended)
	if !strings.Contains(report.String(), "1000 packets received") || runs < 3 {
		t.Errorf("during %d runs: %s", runs, &report)
	}
}

func TestApplyRefusesAndChangesNothing(t *testing.T) {
	router, _ := newRouter(t)
	refuses := func(file, message string) {
		t.Helper()
		before := router.stockView()
		if r := runCommand(t, router.command(ngarp, "apply", saved(t, file))); r.status != 2 || !strings.Contains(r.stderr, message) {
			t.Errorf("%s gave %+v, want %q", file, r, message)
		}
		sameView(t, message, router.stockView(), before)
	}
	router.sh("ifconfig epair0a.7 create inet 198.18.7.1/24")
	refuses("circuit\nepair0a:100.10\nepair0a:7.10\n", "row 3, column circuit: an ngeth would take the frames of outer tag 7 from epair0a.7")
	router.sh("ngctl mkpeer epair0a: car lower lower")
	refuses("circuit\nepair0a:100.10\n", "hook lower of epair0a leads to car node")
	router.sh("ngctl shutdown epair0a:lower")
	router.apply("circuit,description\nepair0a:100.10,a\n")
	router.sh(`ngctl mkpeer epair0a:lower.v100 pipe v11 lower; ngctl mkpeer epair0a:lower.v100.v11 eiface upper ether
		ngctl msg epair0a:lower.v100 addfilter '{ vid=11 hook="v11" }'; ifconfig ngeth1 description b up`)
	refuses("circuit,description\nepair0a:100.10,c\nepair0a:100.12,b\n", "it passes pipe node")

	// A process that has a socket of that name stands for a run that has not ended.
	other := router.command("ngctl", "-n", "ngarp_apply", "-f", "-")
	input, err := other.StdinPipe()
	must(t, err)
	must(t, other.Start())
	router.sh("until ngctl info ngarp_apply: 2>/dev/null; do sleep 0.1; done")
	refuses("circuit,description\nepair0a:100.10,c\n", "another ngarp apply is running")
	must(t, input.Close())
	must(t, other.Wait())
	router.apply("circuit,description\nepair0a:100.10,c\n")
}

// killAfter starts apply, and kills it some time after it has begun to change things. It reports whether that cut the run short.
func (v vnet) killAfter(wait time.Duration, argv ...string) bool {
	v.t.Helper()
	cmd := v.command(append([]string{ngarp, "apply"}, argv...)...)
	must(v.t, cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for len(ended) == 0 && !hasJournal(v.t) {
		time.Sleep(time.Millisecond)
	}
	time.Sleep(wait)
	_ = cmd.Process.Kill() // It may have ended.
	return <-ended != nil
}

// hasJournal reports whether some jail has a journal beside the host's.
func hasJournal(t *testing.T) bool {
	t.Helper()
	k, err := kernel.Open()
	must(t, err)
	defer k.Close()
	own, err := apply.JournalPath(k)
	must(t, err)
	found, err := filepath.Glob(filepath.Join(filepath.Dir(own), "ngarp-apply-vnet*.csv"))
	must(t, err)
	return len(found) > 0
}

func TestASecondRunFinishesAfterAKill(t *testing.T) {
	// The last file has few columns, so that only the journal knows the rest of those whom it moves.
	const few = "circuit,description,fib\nepair0a:100.20,dual,1\nepair0a:100.10,named,1\nepair0a:300.12,vlan,0\n"
	steps := [][]string{{"--prune", saved(t, mixed)}, {"--prune", saved(t, reshuffled)}, {saved(t, few)}}
	// Which interfaces keep their ARP entry for a shared gateway depends on the order of the changes, and no traffic needs it.
	// An ng_car that no longer limits anything stays, unless its ngeth is built again.
	view := func(v vnet) []string {
		return slices.DeleteFunc(v.stockView(), func(line string) bool {
			return strings.Contains(line, "(100.64.0.1) at TRUNK") || strings.Contains(line, "with 2 hooks") && strings.Count(line, "redAction=1") == 2
		})
	}
	calm, _ := newRouter(t)
	var views [][]string
	var longest time.Duration
	// The first round starts from nothing, and leaves nodes and parents that later rounds find there.
	for i := range 2 * len(steps) {
		start := time.Now()
		calm.sh("%s apply %s", ngarp, strings.Join(steps[i%len(steps)], " "))
		longest = max(longest, time.Since(start))
		views = append(views, view(calm))
	}
	router, _ := newRouter(t)
	cut := 0
	for i := 0; cut < *kills && i < 10**kills && !t.Failed(); i++ {
		step := steps[i%len(steps)]
		if router.killAfter(rand.N(longest>>rand.N(4)), step...) {
			cut++
		}
		router.sh("%s apply %s", ngarp, strings.Join(step, " "))
		sameView(t, fmt.Sprintf("run %d", i), view(router), views[min(i, len(steps)+i%len(steps))])
		if hasJournal(t) {
			t.Error("the journal is still there")
		}
	}
	if cut < *kills {
		t.Errorf("only %d runs were cut short", cut)
	}
}

// The files make apply use each of its calls. The churn is in the same vnet, and takes the units and indexes that apply frees.
func TestApplySurvivesChurn(t *testing.T) {
	router, _ := newRouter(t)
	if runtime.NumCPU() < 2 {
		t.Skip("races show only on two CPUs")
	}
	router.sh("sysctl net.inet6.ip6.dad_count=1")
	files := []string{saved(t, mixed), saved(t, reshuffled)}
	runs, failures := 0, map[string]int{}
	t.Run("with churn", func(t *testing.T) {
		// These have no address and no circuit, so that --prune leaves them alone.
		nodes := saved(t, strings.Repeat("mkpeer eiface a ether\nmkpeer eiface b ether\nshutdown .:a\nshutdown .:b\n", 20))
		comeAndGo(t, fmt.Sprintf("jexec %s ngctl -f %s", router.name, nodes))
		for end := time.Now().Add(*churnTime); time.Now().Before(end); runs++ {
			if r := runCommand(t, router.command(ngarp, "apply", "--prune", files[runs%2])); r.status != 0 {
				failures[r.stderr]++
			}
		}
	})
	t.Logf("%d runs", runs)
	for message, count := range failures {
		t.Errorf("%d runs failed with: %s", count, message)
	}
	router.isRight([]string{mixed, reshuffled}[(runs-1)%2])
}
