package kernel

// This file spares a long run of changes most of the kernel's searches by name.

import (
	"github.com/ngarp/ngarp/parse"
)

// knownInterface is what one reading has shown of the interface with a name.
type knownInterface struct {
	index uint16
	epoch uint32
	// description means nothing unless described is set.
	description string
	described   bool
}

// Memorize reads the names of all interfaces, and if asked their descriptions. From then on, questions about
// one that still has its name go by its index, at a constant cost. A description is the one that it had
// here or was last given through k, so call this only for the length of one job. If it fails, questions go by name.
func (k *Kernel) Memorize(descriptions bool) {
	uptime, _, err := k.Clock()
	if err != nil {
		return
	}
	texts := map[uint16]string{}
	described := descriptions && k.RequestLinks().Each(func(index uint16, text []byte) { texts[index] = string(text) }) == nil
	dump, _ := k.Interfaces(LinkOnly, 0)
	k.known = make(map[string]knownInterface, len(texts))
	for s := parse.NewScanner(dump, parse.Auto); s.Next(); {
		ifc := s.Interface()
		// One that was made within a second of the clock could be replaced by a twin with the same time of creation.
		if s.Kind() == parse.KindInterface && int64(ifc.Epoch)+1 < uptime {
			k.known[string(ifc.Name)] = knownInterface{ifc.Index, ifc.Epoch, texts[ifc.Index], described}
		}
	}
}

// recall returns the interface with a name as it is now, if it is still the one that was memorized.
func (k *Kernel) recall(name string) (now parse.Interface, ok bool) {
	known, ok := k.known[name]
	if !ok {
		return now, false
	}
	now, err := k.Probe(known.index)
	return now, err == nil && string(now.Name) == name && now.Epoch == known.epoch
}

// recallDescription is [Kernel.recall] for a description.
func (k *Kernel) recallDescription(name string) (text string, ok bool) {
	known := k.known[name]
	if !known.described {
		return "", false
	}
	_, ok = k.recall(name)
	return known.description, ok
}

// noteDescription keeps what is memorized true after an attempt to set a description.
func (k *Kernel) noteDescription(name, text string, err error) {
	if known, ok := k.known[name]; ok {
		known.description, known.described = text, err == nil
		k.known[name] = known
	}
}
