package iface

// This file makes vlan(4) interfaces, and moves them between tags and parents.

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/parse"
)

const (
	vlanDriver = "vlan"
	highestTag = 4094
	// ifMaxUnit is IF_MAXUNIT, the highest N in a name such as vlanN that the kernel makes.
	ifMaxUnit = 0x7fff
)

var (
	errHalfAVLAN = errors.New("vlan and vlandev must both be given")
	errNoVLAN    = errors.New("it is not a vlan(4) interface")
)

// vlanStep sets a VLAN's tag, parent and protocol. What is zero was not given, and stays.
type vlanStep kernel.VLANConfig

func (s *vlanStep) String() string {
	var parts []string
	if s.Tag != 0 {
		parts = append(parts, fmt.Sprint("vlan ", s.Tag))
	}
	if s.Parent != "" {
		parts = append(parts, "vlandev "+quote(s.Parent))
	}
	switch s.Protocol {
	case kernel.Dot1Q:
		parts = append(parts, "vlanproto 802.1q")
	case kernel.Dot1AD:
		parts = append(parts, "vlanproto 802.1ad")
	}
	return strings.Join(parts, " ")
}

// over returns what a VLAN becomes by this step.
func (s *vlanStep) over(old kernel.VLANConfig) kernel.VLANConfig {
	return kernel.VLANConfig{Parent: cmp.Or(s.Parent, old.Parent), Tag: cmp.Or(s.Tag, old.Tag), Protocol: cmp.Or(s.Protocol, old.Protocol, kernel.Dot1Q)}
}

func (s *vlanStep) apply(e *Editor, name string) error {
	old, err := e.readVLAN(name)
	wanted := s.over(old)
	switch {
	case err != nil, wanted == old:
		return err
	case wanted.Parent == "" || wanted.Tag == 0:
		return errHalfAVLAN
	case old.Parent == wanted.Parent && old.Tag != wanted.Tag:
		// A taken tag must never reach the kernel here; see [kernel.Kernel.SetVLAN]. Only
		// a trial can tell, because the VLAN that has the tag may be in a jail.
		trial, err := e.createSpareVLAN(name, wanted)
		if err == nil {
			err = e.kernel.Destroy(trial)
		}
		if err != nil {
			return e.explainVLAN(wanted, err)
		}
	}
	err = e.kernel.SetVLAN(name, wanted)
	if errors.Is(err, kernel.EBUSY) {
		return fmt.Errorf("%w: it is VLAN %d on %s, and this kernel needs -vlandev first", err, old.Tag, old.Parent)
	}
	return e.explainVLAN(wanted, err)
}

func (s *vlanStep) addTo(g *goal) {
	wanted := *s
	if g.vlan != nil {
		old := *g.vlan
		wanted = vlanStep{cmp.Or(s.Parent, old.Parent), cmp.Or(s.Tag, old.Tag), cmp.Or(s.Protocol, old.Protocol)}
		if old == (vlanStep{}) {
			wanted = vlanStep(s.over(kernel.VLANConfig{}))
		}
		g.undoes = g.undoes || wanted != old
	}
	g.vlan = &wanted
}

// detachStep takes a VLAN off its parent.
type detachStep struct{}

func (detachStep) String() string { return "-vlandev" }

func (detachStep) apply(e *Editor, name string) error {
	if old, err := e.readVLAN(name); err != nil || old.Parent == "" {
		return err
	}
	return e.kernel.SetVLAN(name, kernel.VLANConfig{})
}

func (detachStep) addTo(g *goal) {
	g.undoes = g.undoes || g.vlan != nil && *g.vlan != vlanStep{}
	g.vlan = new(vlanStep)
}

// readVLAN fails with errNoVLAN for any other kind of interface, whose driver
// could take the VLAN requests for something else.
func (e *Editor) readVLAN(name string) (kernel.VLANConfig, error) {
	ifc, err := e.kernel.ProbeByName(name)
	if err != nil {
		return kernel.VLANConfig{}, err
	}
	if ifc.Type != parse.IfVLAN {
		return kernel.VLANConfig{}, errNoVLAN
	}
	return e.kernel.VLANConfig(name)
}

// explainVLAN says why the kernel refused a tag or a parent.
func (e *Editor) explainVLAN(vlan kernel.VLANConfig, err error) error {
	switch {
	case err == nil, vlan.Parent == "", errors.Is(err, kernel.EPERM):
		return err
	case !e.exists(vlan.Parent):
		return missingError(vlan.Parent)
	case errors.Is(err, kernel.EEXIST):
		return fmt.Errorf("%s already has VLAN %d", vlan.Parent, vlan.Tag)
	case errors.Is(err, kernel.EPROTONOSUPPORT):
		return fmt.Errorf("%s cannot carry VLANs", vlan.Parent)
	}
	return err
}

// vlanName returns a VLAN's name in the form PARENT.TAG.
func vlanName(vlan kernel.VLANConfig) string { return fmt.Sprintf("%s.%d", vlan.Parent, vlan.Tag) }

// isVLANName reports whether the kernel picks the vlan driver for a name by its prefix.
func isVLANName(name string) bool { return strings.TrimRight(name, digits) == vlanDriver }

// createVLAN makes a VLAN of any name. The kernel itself makes only vlanN and
// PARENT.TAG, so one of another name is made as a vlanN and then renamed.
func (e *Editor) createVLAN(name string, vlan kernel.VLANConfig) (string, error) {
	unit, err := strconv.ParseUint(strings.TrimPrefix(name, vlanDriver), 10, 16)
	switch {
	case name == vlanDriver:
		return e.kernel.CreateVLAN(name, vlan)
	case name == vlanName(vlan):
		if vlan.Protocol == kernel.Dot1Q {
			vlan = kernel.VLANConfig{} // The kernel takes the parent and the tag from the name.
		}
		return e.kernel.CreateVLAN(name, vlan)
	case err == nil && unit <= ifMaxUnit && name == fmt.Sprint(vlanDriver, unit):
		// A VLAN that was renamed keeps its unit, so the name can be free and yet be refused.
		if _, err := e.kernel.CreateVLAN(name, vlan); !errors.Is(err, kernel.EEXIST) {
			return name, err
		}
	}
	if e.exists(name) {
		return "", kernel.EEXIST
	}
	spare, err := e.createSpareVLAN(name, vlan)
	if err != nil {
		return "", err
	}
	if err := e.kernel.Rename(spare, name); err != nil {
		return "", errors.Join(err, e.kernel.Destroy(spare))
	}
	return name, nil
}

// createSpareVLAN makes a VLAN with a free unit, and returns its name. The kernel
// is not left to pick, since it looks only at units: it would make a second vlan0
// beside one that got that name by renaming. The search starts at a hash of seed,
// so that it is short among thousands of VLANs.
func (e *Editor) createSpareVLAN(seed string, vlan kernel.VLANConfig) (string, error) {
	start := int(crc32.ChecksumIEEE([]byte(seed)) & ifMaxUnit)
	for i := range ifMaxUnit + 1 {
		name, err := e.kernel.Create(fmt.Sprint(vlanDriver, (start+i)&ifMaxUnit), "", 0)
		if errors.Is(err, kernel.EEXIST) {
			continue
		}
		if err != nil || vlan.Parent == "" {
			return name, err
		}
		// The tag is set in a second call, since EEXIST from one call would not tell a taken tag from a taken unit.
		if err := e.kernel.SetVLAN(name, vlan); err != nil {
			return "", errors.Join(err, e.kernel.Destroy(name))
		}
		return name, nil
	}
	return "", errors.New("the vlan driver has no unit left")
}
