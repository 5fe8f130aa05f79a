package kernel

import (
	"encoding/binary"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/ngbridge"
)

// CarDirection is struct ng_car_hookconf: what an ng_car node does to the frames of one direction.
type CarDirection struct {
	// Burst and ExtraBurst are in bytes, and Rate and PeakRate in bits a second.
	Burst, ExtraBurst, Rate, PeakRate uint64
	// Green, Yellow and Red are the actions for frames within the rate, within the extra burst, and over both.
	Green, Yellow, Red uint8
	Mode, Options      uint8
}

// CarConfig is struct ng_car_bulkconf. Upstream is for the frames from hook "lower".
type CarConfig struct{ Upstream, Downstream CarDirection }

// These are from netgraph/ng_car.h.
const (
	CarForward = 1 // CarForward is the action that passes a frame.
	CarDrop    = 2 // CarDrop is the action that drops it.
	CarRED     = 2 // CarRED is the mode that drops ever more frames as the extra burst runs out.

	// CarMostRate is the highest rate that the kernel takes.
	CarMostRate = 1_000_000_000
)

// CarConfig returns the settings of an ng_car node.
func (n *Netgraph) CarConfig(car ngbridge.ID) (conf CarConfig, err error) {
	payload, _, err := n.payload(ngbridge.Address{ID: car}, ngmsg.CarConfig)
	if err != nil {
		return conf, err
	}
	if _, err := binary.Decode(payload, le, &conf.Upstream); err != nil {
		return conf, err
	}
	_, err = binary.Decode(payload[len(payload)/2:], le, &conf.Downstream)
	return conf, err
}

// SetCarConfig replaces the settings of an ng_car node.
func (n *Netgraph) SetCarConfig(car ngbridge.ID, conf CarConfig) error {
	var payload []byte
	for _, d := range []CarDirection{conf.Upstream, conf.Downstream} {
		for _, number := range []uint64{d.Burst, d.ExtraBurst, d.Rate, d.PeakRate} {
			payload = le.AppendUint64(payload, number)
		}
		payload = append(payload, d.Green, d.Yellow, d.Red, d.Mode, d.Options, 0, 0, 0) // Every ABI pads it to 40 bytes.
	}
	return n.Tell(ngbridge.Address{ID: car}, ngmsg.SetCarConfig, payload)
}
