//go:build freebsd

package lab

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// Dialler is a user who has dialled in to [Lab.AddMPD]'s server.
type Dialler struct {
	User    string
	Address netip.Addr
}

// HasMPD reports whether the programs that [Lab.AddMPD] runs are installed.
func HasMPD() bool {
	for _, program := range []string{"mpd5", "jail", "jexec", "ifconfig"} {
		if _, err := exec.LookPath(program); err != nil {
			return false
		}
	}
	return true
}

const mpdServer = `default:
	create bundle template users
	set ipcp ranges %v/32 0.0.0.0/0
	set ipcp no vjcomp
	set iface enable tcpmssfix
	set iface description "%%U"
	create link template calls pppoe
	set link action bundle users
	set link no chap eap multilink
	set link enable pap
	set link keep-alive 0 0
	set pppoe iface %s
	set link enable incoming
`

// mpd5 takes limits only from RADIUS or a script, which must then find the user's address too.
const mpdLimits = `#!/bin/sh
while read -r line && [ -n "$line" ]; do case $line in USER_NAME:*) user=${line#*:} ;; esac; done
while read -r name _ address; do [ "$name" != "$user" ] || echo "FRAMED_IP_ADDRESS:$address"; done <'%s'
printf 'MPD_LIMIT:%%s\n' '%s'
printf 'RESULT:SUCCESS\n\n'
`

const mpdClient = `	create bundle static b%[1]s
	set ipcp ranges 0.0.0.0/0 0.0.0.0/0
	set ipcp no vjcomp
	create link static l%[1]s pppoe
	set link action bundle b%[1]s
	set link accept pap
	set link keep-alive 0 0
	set link max-redial 0
	set auth authname %[1]s
	set auth password %[1]s
	set pppoe iface %[2]s
	open
`

// AddMPD runs a real mpd5 as a PPPoE server on [SessionTag] of a trunk of its own, and
// another in a jail as its users. It returns once all have a session. The folder takes their files.
// Each user gets the limits, which are rules of mpd5 such as "in#1=all rate-limit 64000".
func (l *Lab) AddMPD(users int, folder string, limits ...string) (trunk string, diallers []Dialler) {
	trunk = l.Clone("epair")
	far, jail := strings.TrimSuffix(trunk, "a")+"b", fmt.Sprint("lab", os.Getpid())
	l.run("jail", "-c", "name="+jail, "vnet", "persist", "path=/")
	l.cleanups = append(l.cleanups, func() error { return exec.Command("jail", "-r", jail).Run() })
	l.run("ifconfig", far, "vnet", jail)
	l.run("jexec", jail, "ifconfig", far, "up")
	l.Do(l.Kernel.SetUp(trunk, true))
	near, farVLAN := l.Clone(fmt.Sprint(trunk, ".", SessionTag)), fmt.Sprint(far, ".", SessionTag)
	l.Do(l.Kernel.SetUp(near, true))
	l.run("jexec", jail, "ifconfig", farVLAN, "create", "up")
	l.cleanups = append(l.cleanups, func() error {
		// FreeBSD 13 can panic if a jail ends while a netgraph node in it is still going.
		defer time.Sleep(time.Second)
		return errors.Join(exec.Command("jexec", jail, "ifconfig", farVLAN, "destroy").Run(), exec.Command("ifconfig", far, "-vnet", jail).Run())
	})

	const firstAddress = 1 << 15
	var secrets, clients strings.Builder
	for n := range users {
		d := Dialler{fmt.Sprint("user", n), Address(firstAddress + 1 + n)}
		fmt.Fprintf(&secrets, "%s %[1]s %v\n", d.User, d.Address)
		fmt.Fprintf(&clients, mpdClient, d.User, farVLAN)
		diallers = append(diallers, d)
	}
	server := fmt.Sprintf(mpdServer, Address(firstAddress), near)
	if len(limits) > 0 {
		script := filepath.Join(folder, "limits")
		l.Do(os.WriteFile(script, fmt.Appendf(nil, mpdLimits, filepath.Join(folder, "server", "mpd.secret"), strings.Join(limits, "' '")), 0o700))
		server += "\tset auth enable ext-auth\n\tset auth extauth-script " + script + "\n"
	}
	l.startMPD(filepath.Join(folder, "server"), server, secrets.String())
	time.Sleep(time.Second) // A call that comes before the server listens is repeated only after seconds.
	l.startMPD(filepath.Join(folder, "users"), "default:\n"+clients.String(), "", "jexec", jail)
	l.awaitPeers(users)
	return trunk, diallers
}

func (l *Lab) run(argv ...string) {
	if l.err != nil {
		return
	}
	if output, err := exec.Command(argv[0], argv[1:]...).CombinedOutput(); err != nil {
		l.err = fmt.Errorf("%s: %w: %s", strings.Join(argv, " "), err, output)
	}
}

// startMPD starts mpd5, behind the words of a command such as jexec if there are any.
func (l *Lab) startMPD(folder, configuration, secrets string, behind ...string) {
	l.Do(os.MkdirAll(folder, 0o700))
	l.Do(os.WriteFile(filepath.Join(folder, "mpd.conf"), []byte("startup:\n\tlog -all\n"+configuration), 0o600))
	l.Do(os.WriteFile(filepath.Join(folder, "mpd.secret"), []byte(secrets), 0o600))
	if l.err != nil {
		return
	}
	argv := slices.Concat(behind, []string{"mpd5", "-d", folder, "-p", filepath.Join(folder, "pid")})
	cmd := exec.Command(argv[0], argv[1:]...)
	l.err = cmd.Start()
	if l.err == nil {
		l.cleanups = append(l.cleanups, func() error {
			err := cmd.Process.Signal(os.Interrupt)
			_ = cmd.Wait() // mpd5 has no exit status that means anything after a signal.
			return err
		})
	}
}

func (l *Lab) awaitPeers(count int) {
	const patience = 10 * time.Minute
	for deadline := time.Now().Add(patience); l.err == nil; time.Sleep(time.Second) {
		dump, err := l.Kernel.Interfaces(kernel.Inet, 0)
		l.Do(err)
		var table join.Table
		table.Interfaces, err = join.NewInterfaces(dump, parse.Auto)
		l.Do(err)
		table.AddPeers()
		if len(table.Rows) >= count {
			return
		}
		if time.Now().After(deadline) {
			l.Do(fmt.Errorf("only %d of %d users got a session", len(table.Rows), count))
		}
	}
}
