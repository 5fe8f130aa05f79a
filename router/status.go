package router

import (
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Status says how a subscriber is doing.
type Status uint8

// These are the statuses. A subscriber has the first that applies, from TrunkDown on.
const (
	// UnknownStatus means that the reading lacks what would decide it.
	UnknownStatus Status = iota
	// TrunkDown means that the trunk is switched off or has no carrier.
	TrunkDown
	// Down means that the interface is, or one between it and the trunk.
	Down
	// Standby means that its gateway address is in CARP's BACKUP state, so that another router serves it.
	Standby
	// Blocked means that the router discards its frames.
	Blocked
	// Unplugged means that frames cannot pass between the trunk and the interface.
	Unplugged
	// NoRoute means that the router does not route the address that a host on it uses, nor any other of that family.
	NoRoute
	// WrongMAC means that another MAC answers than its static entry's.
	WrongMAC
	// WrongAddress means that the address which is routed to it does not answer, and that a host on it uses another.
	WrongAddress
	// NeverHeard means that the interface has received nothing since it was made.
	NeverHeard
	// NoAnswer means that it was probed, and is silent.
	NoAnswer
	// Active means that it answered, or has a session. If it was not probed, it has
	// a fresh entry, or a static entry on a link that has received packets.
	Active
	// NoEntry means that it was not probed, and that packets have arrived, but that there is no fresh entry.
	NoEntry

	// StatusCount is the number of statuses.
	StatusCount
)

// String returns a word such as "no-entry", or nothing if the status is unknown.
func (s Status) String() string {
	return [StatusCount]string{
		TrunkDown: "trunk-down", Down: "down", Standby: "standby", Blocked: "blocked", Unplugged: "unplugged", NoRoute: "no-route",
		WrongMAC: "wrong-mac", WrongAddress: "wrong-address", NeverHeard: "never-heard", NoAnswer: "no-answer", Active: "active", NoEntry: "no-entry",
	}[s]
}

// IsFault reports whether the status names a fault that the router can see in itself or in a host's settings.
func (s Status) IsFault() bool { return s >= Blocked && s <= WrongAddress }

// Diagnosis is a subscriber's status and its cause.
type Diagnosis struct {
	Status Status
	// Cause names the very thing, such as the hook, the route or the other MAC. It may be empty.
	Cause string
	// InGraph says that the cause is the break which [ngbridge.Port.Unplugged] names.
	InGraph bool
}

// causes is every reason why a line may not work, in the order of the statuses. Each
// function returns the cause, or nothing if it does not apply. To add one, add a row here.
var causes = []struct {
	status  Status
	find    func(Subscriber) string
	inGraph bool
}{
	{status: TrunkDown, find: trunkIsDown},
	{status: Down, find: cutTakesCarrier, inGraph: true},
	{status: Down, find: linkIsDown},
	{status: Standby, find: isCARPBackup},
	{status: Blocked, find: shaperDropsAll},
	{status: Blocked, find: isMonitored},
	{status: Blocked, find: arpIsOff},
	{status: Blocked, find: forwardingIsOff},
	{status: Unplugged, find: wayIsCut, inGraph: true},
	{status: Unplugged, find: answerIsLost},
	{status: Unplugged, find: cardFilters},
	{status: NoRoute, find: hasNoAddress},
	{status: NoRoute, find: hostIsNotRouted},
	{status: NoRoute, find: nothingIsRouted},
	{status: WrongMAC, find: otherMACAnswers},
	{status: WrongAddress, find: usesOtherAddress},
}

// Diagnose returns the lowest thing that is wrong on the way from the trunk to the
// subscriber. It sees only what [Need.Statuses] has read, and what [Router.Probe] has added.
func (s *Subscriber) Diagnose() Diagnosis {
	judged := s.judged()
	for _, cause := range causes {
		// An interface that is no subscriber's can only be down.
		if s.Infrastructure && cause.status > Down {
			break
		}
		if text := cause.find(judged); text != "" {
			return Diagnosis{cause.status, text, cause.inGraph}
		}
	}
	return Diagnosis{Status: judged.signOfLife()}
}

// Status returns the status of [Subscriber.Diagnose].
func (s *Subscriber) Status() Status { return s.Diagnose().Status }

// RouterIsCleared reports whether every cause within the router was looked for, so that silence must have one beyond it.
func (s *Subscriber) RouterIsCleared() bool {
	// CARP makes an interface promiscuous, and a capture without the timers lacks CARP's states too.
	mayBeBackup := s.Snapshot.Clock.ARPLifetime == 0 && s.gateway().Flags&parse.InterfacePromiscuous != 0
	knowsTheWay := s.Port.Circuit.Known() && s.Port.Certainty == ngbridge.Confirmed && s.Snapshot.Gaps.Whole(part.Circuits)
	return knowsTheWay && s.Snapshot.countsRoutes && !s.RouteIsUnchecked() && s.Service().Limits.Unknown == "" && !mayBeBackup
}

// RouteIsUnchecked reports whether the route to one of its hosts was not looked up in a table that is too large to walk.
func (s *Subscriber) RouteIsUnchecked() bool { return s.Snapshot.routeUnchecked.has(s.Interface.Index) }
