package apply

// This file turns changes into jobs, and does them in an order in which nothing is taken before it is free.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/query/provision"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/ngbridge"
)

// These are the columns that one kind of work is for.
const (
	placeColumns   = subfile.Circuit | subfile.Kind | subfile.VLANProto
	limitColumns   = subfile.LimitIn | subfile.LimitOut
	routingColumns = subfile.FIB | subfile.Gateway | subfile.IP | subfile.MAC | subfile.Routes
)

// job is the work for one subscriber.
type job struct {
	provision.Change
	line
	// want is how the subscriber is to be. It is nil for one that is removed.
	want *subfile.Row
	// has is how the interface is set up at this moment of the run.
	has setup
	// destroys says that the interface goes, and places that an old or a new one is put on the row's circuit.
	destroys, places bool

	// groupsLeftAt is the uptime before which the interface must get no IPv6 address, or zero.
	groupsLeftAt time.Duration

	begun, released, ended bool
	err                    error
}

// line is an interface, and for an ngeth the nodes that are its own.
type line struct {
	// name is empty while there is no interface.
	name  string
	index uint16
	// eiface and car are zero if there is no such node.
	eiface, car ngbridge.ID
	nodeName    string
	// isMarked says that the node's name has [markPrefix] now.
	isMarked bool
	// mayHaveIPv6 is false if the interface is known to have no IPv6 address.
	mayHaveIPv6 bool
}

// plan is all that a run will do.
type plan struct {
	jobs []*job
	// byIndex has the job of each interface of the reading that has one.
	byIndex map[uint16]*job
	// names has the name of every interface at this moment, with its job if it has one.
	names map[string]*job
	// wantedNames has the names that rows ask for.
	wantedNames map[string]bool
	// givers has the jobs that give up each prefix.
	givers map[destination][]*job
	// stuck has, by their circuits, those who were to leave them and could not.
	stuck map[string]*provision.Existing
	// urgent has the jobs that have made way for another, and whose subscribers wait.
	urgent  []*job
	flushes flushes
	trunks  map[string]*trunk
	vlans   map[ngbridge.ID]*vlanNode
	// leaving has the nodes that jobs take off their ng_vlan.
	leaving map[ngbridge.ID]bool
	// outers has what is on each outer tag.
	outers map[outerTag]*outerUse
}

func (r *run) makePlan(changes []provision.Change) {
	r.plan = plan{
		byIndex: map[uint16]*job{}, names: map[string]*job{}, wantedNames: map[string]bool{}, givers: map[destination][]*job{},
		flushes: newFlushes(), trunks: map[string]*trunk{}, outers: map[outerTag]*outerUse{},
		vlans: map[ngbridge.ID]*vlanNode{}, leaving: map[ngbridge.ID]bool{}, stuck: map[string]*provision.Existing{},
	}
	for _, change := range changes {
		isSession := change.Is != nil && change.Is.Subscriber.Session()
		isPruned := r.Prune && change.Removes()
		if isSession || change.Kind == provision.Extra && !isPruned {
			r.Left = append(r.Left, change)
			continue
		}
		j := newJob(change, r.file.Columns)
		r.jobs = append(r.jobs, j)
		if j.want != nil {
			r.wantedNames[j.want.Interface] = true
		}
		if j.Is != nil {
			r.byIndex[j.index] = j
		}
		if j.leaves() {
			r.leaving[j.eiface], r.leaving[j.car] = true, true
		}
		if j.reroutes() && !j.destroys {
			r.noteGiver(j, j.has.without(j.kept()))
		}
	}
	if len(r.jobs) > 0 {
		for ifc := range r.snap.Interfaces.All() {
			r.names[string(ifc.Name)] = r.byIndex[ifc.Index]
		}
	}
}

func (r *run) noteGiver(j *job, given setup) {
	for to := range given.destinations() {
		r.givers[to] = append(r.givers[to], j)
	}
}

func newJob(change provision.Change, columns subfile.Columns) *job {
	j := &job{Change: change, want: change.Should, places: change.Kind == provision.Add}
	is := change.Is
	if is == nil {
		return j
	}
	j.line, j.has = lineOf(&is.Subscriber), setupOf(is)
	j.places = change.Differs.Has(placeColumns)
	// An ngeth can be hooked elsewhere. A vlan(4) is made again, since a new tag can panic the kernel.
	j.destroys = j.want == nil || j.places && (is.IsVLAN || j.want.IsVLAN)
	if j.destroys && j.want != nil {
		asksForName := columns.Has(subfile.Interface) && j.want.Interface != ""
		j.want = new(*j.want)
		j.want.Interface = cmp.Or(j.want.Interface, is.Interface)
		// A name that tells the old circuit would mislead, unless the file asks for it.
		if j.want.Interface == circuitName(is.Circuit) && !asksForName {
			j.want.Interface = ""
		}
	}
	return j
}

// reroutes reports whether the job sets addresses, routes or entries.
func (j *job) reroutes() bool {
	return j.want != nil && (j.Is == nil || j.destroys || j.Differs.Has(routingColumns))
}

// leaves reports whether the job, which may be nil, takes an interface off its circuit.
func (j *job) leaves() bool { return j != nil && j.Is != nil && (j.destroys || j.places) }

// carryOut frees the circuits first, since whole groups of them can change hands. It then
// changes those who are in service, and builds the new subscribers last.
func (r *run) carryOut(ctx context.Context) error {
	if err := r.writeJournal(); err != nil {
		return err
	}
	done := 0
	count := func() {
		done++
		if r.Progress != nil {
			r.Progress(done, len(r.jobs))
		}
	}
	queue := slices.Clone(r.jobs)
	slices.SortStableFunc(queue, func(a, b *job) int { return a.rank() - b.rank() })
	movesBegun := false // Those who move can wait for each other's names and addresses, so it is all of them or none.
	for _, j := range queue {
		if j.leaves() && (movesBegun || ctx.Err() == nil) {
			j.begun, j.err, movesBegun = true, r.leave(j), j.want != nil
			if j.err != nil {
				r.noteStuck(j)
			}
		}
		if j.want == nil {
			count()
		}
	}
	for _, next := range queue {
		if next.begun || ctx.Err() == nil {
			r.urgent = append(r.urgent, next)
		}
		for len(r.urgent) > 0 {
			j := r.urgent[0]
			r.urgent = r.urgent[1:]
			r.finish(j)
		}
		if next.want != nil {
			count()
		}
	}
	err := errors.Join(r.restoreEntries(), r.sumUp())
	if err == nil {
		err = r.removeJournal()
	}
	return err
}

// noteStuck keeps others from taking the place of an interface that was to leave its circuit, and has not.
func (r *run) noteStuck(j *job) {
	r.outer(j.Is.Circuit).stuck, r.stuck[j.Is.Circuit.String()] = j.Is, j.Is
	if j.destroys {
		// It still has its subnets and routes. A gateway of one address can be shared.
		held := j.has
		held.gateways = slices.DeleteFunc(slices.Clone(held.gateways), netip.Prefix.IsSingleIP)
		r.noteGiver(j, held)
	}
}

// rank keeps short the time for which those who move are cut off. Removals are slow, and so come before them.
func (j *job) rank() int {
	switch {
	case j.want == nil:
		return 0
	case j.leaves():
		return 1
	case j.Is != nil:
		return 2
	}
	return 3
}

// sumUp lists the changes that were made, and returns why the others were not.
func (r *run) sumUp() error {
	var failures []error
	for _, j := range r.jobs {
		switch {
		case j.err != nil && j.want == nil:
			failures = append(failures, fmt.Errorf("removing %s: %w", j.Is.Name(), j.err))
		case j.err != nil:
			r.faults.Add(j.want.Line, 0, "%v: %v", j.want.Circuit, j.err)
		case j.ended:
			r.Done = append(r.Done, j.Change)
		}
	}
	if len(r.Done) == len(r.jobs) {
		return nil
	}
	rest := fmt.Errorf("%d of %d changes were not made; apply the file again to finish", len(r.jobs)-len(r.Done), len(r.jobs))
	return errors.Join(append(failures, r.faults.Err(), rest)...)
}

// leave takes an interface off its circuit.
func (r *run) leave(j *job) error {
	// The next run would discard a mover that was left unplugged, and could give its row the interface that is stuck.
	if j.want != nil && r.stuck[j.want.Circuit.String()] != nil {
		return fmt.Errorf("%s is still there", r.stuck[j.want.Circuit.String()].Name())
	}
	if err := r.identify(j); err != nil {
		return err
	}
	if !j.destroys {
		return r.unplug(&j.line)
	}
	if j.mayHaveIPv6 {
		if err := r.beginRemoval(&j.line); err != nil {
			return err
		}
	}
	r.flushes.note(j.has.gateways...) // Even a failure can have deleted an address for a moment.
	if err := r.destroy(&j.line); err != nil {
		return err
	}
	j.line, j.has = line{}, setup{}
	return nil
}

func (r *run) finish(j *job) {
	if !j.ended && j.err == nil && j.want != nil {
		j.err = r.do(j)
	}
	j.ended = true
}

// do makes a subscriber as the row has it.
func (r *run) do(j *job) error {
	if err := r.identify(j); err != nil {
		return err
	}
	if j.reroutes() {
		if err := r.makeWay(j); err != nil {
			return err
		}
	}
	if err := r.connect(j); err != nil {
		return err
	}
	if err := r.label(j); err != nil {
		return err
	}
	var err error
	if j.reroutes() {
		err = r.take(j)
	}
	// Even after a failure, since an address switches on the interface of a subscriber who is suspended.
	return errors.Join(err, r.setUp(j, !j.want.Suspended))
}

// connect gives the job an interface on its circuit, with its limits.
func (r *run) connect(j *job) error {
	if j.places {
		if err := r.claimOuterTag(j.want); err != nil {
			return err
		}
	}
	switch {
	case j.name == "" && j.want.IsVLAN:
		return r.buildVLAN(j)
	case j.name == "":
		return r.buildNgeth(j)
	case j.places:
		return r.moveNgeth(j)
	case !j.Differs.Has(limitColumns):
		return nil
	case j.car == 0:
		return r.insertCar(j)
	}
	return r.changeLimits(j)
}

// label sets the description and the name.
func (r *run) label(j *job) error {
	if j.has.description != j.want.Description {
		if err := r.kernel.SetDescription(j.name, j.want.Description); err != nil {
			return fmt.Errorf("setting the description: %w", err)
		}
	}
	name := j.want.Interface
	if name == "" || name == j.name {
		return nil
	}
	if holder := r.names[name]; holder != nil {
		// Its row gives it another name, which may be this job's.
		if err := r.rename(holder, fmt.Sprint("ngarp", holder.index)); err != nil {
			return err
		}
		r.hurry(holder)
	}
	return r.rename(j, name)
}

// hurry makes a job the next, as another has changed its interface.
func (r *run) hurry(j *job) { r.urgent = append(r.urgent, j) }

func (r *run) rename(j *job, name string) error {
	if err := r.kernel.Rename(j.name, name); err != nil {
		return fmt.Errorf("renaming %s to %s: %w", j.name, name, err)
	}
	delete(r.names, j.name)
	j.name, r.names[name] = name, j
	return nil
}

func (r *run) setUp(j *job, up bool) error {
	if j.has.up == up {
		return nil
	}
	if err := r.kernel.SetUp(j.name, up); err != nil {
		return fmt.Errorf("switching %s on or off: %w", j.name, err)
	}
	j.has.up = up
	return nil
}

// identify checks that the job's interface is still the one that was read. A long run gives
// others time to destroy it, and the kernel then hands its name and its index to the next.
func (r *run) identify(j *job) error {
	var name string
	switch {
	case j.name == "":
		return nil
	case j.eiface != 0:
		link, err := r.graph.Eiface(j.eiface)
		if err != nil {
			return fmt.Errorf("asking %s: %w", j.name, err)
		}
		name = string(link.Name)
	default:
		now, err := r.kernel.Probe(j.index)
		if err != nil && !errors.Is(err, kernel.ENOENT) {
			return fmt.Errorf("asking %s: %w", j.name, err)
		}
		name = string(now.Name)
	}
	if name != j.name {
		return fmt.Errorf("%s was renamed or destroyed by another program", j.name)
	}
	return nil
}
