package apply

// This file sets the rates of ng_car nodes.

import (
	"errors"
	"fmt"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/ngbridge"
)

func hasLimit(row *subfile.Row) bool { return row.LimitIn != 0 || row.LimitOut != 0 }

// burstFor returns how many bytes may pass at once. That is 20 ms of traffic, and on slow lines enough for TCP to get going.
func burstFor(rate uint64) uint64 {
	const least, bitsInByte, burstsInSecond = 128_000, 8, 50
	return max(least, rate/bitsInByte/burstsInSecond)
}

// limitTo returns the settings of a new limit. With a rate of zero, they pass everything.
func limitTo(rate uint64) kernel.CarDirection {
	d := kernel.CarDirection{
		Rate: rate, Burst: burstFor(rate), ExtraBurst: burstFor(rate),
		Green: kernel.CarForward, Yellow: kernel.CarForward, Red: kernel.CarDrop, Mode: kernel.CarRED,
	}
	if rate == 0 {
		// The kernel divides by the rate for frames that are still queued.
		d.Rate, d.Red = kernel.CarMostRate, kernel.CarForward
	}
	return d
}

// withRate returns the settings of a direction with another limit. The operator's own mode and bursts stay.
func withRate(d kernel.CarDirection, old, rate uint64) kernel.CarDirection {
	switch {
	case rate == old:
		return d
	case rate == 0 || old == 0 || d == limitTo(old):
		return limitTo(rate)
	}
	d.Rate, d.PeakRate = rate, min(d.PeakRate*rate/old, kernel.CarMostRate)
	return d
}

// makeCar makes an ng_car with a row's limits, on a hook that has no filter yet.
func (r *run) makeCar(place slot, row *subfile.Row) (ngbridge.ID, error) {
	car, err := r.graph.MakePeer(at(place.vlan.id), place.hook, typeCar, hookLower)
	if err != nil {
		return 0, explainMaking(typeCar, err)
	}
	if err := r.graph.SetCarConfig(car.ID, kernel.CarConfig{Upstream: limitTo(row.LimitIn), Downstream: limitTo(row.LimitOut)}); err != nil {
		return 0, fmt.Errorf("setting the limits: %w", err)
	}
	return car.ID, nil
}

// changeLimits leaves the ng_car in place even if no limit remains, since taking it out would drop packets.
func (r *run) changeLimits(j *job) error {
	conf, err := r.graph.CarConfig(j.car)
	if err == nil {
		conf.Upstream = withRate(conf.Upstream, j.Is.LimitIn, j.want.LimitIn)
		conf.Downstream = withRate(conf.Downstream, j.Is.LimitOut, j.want.LimitOut)
		err = r.graph.SetCarConfig(j.car, conf)
	}
	if err != nil {
		return fmt.Errorf("setting the limits: %w", err)
	}
	return nil
}

func explainMaking(kind ngbridge.NodeType, err error) error {
	if errors.Is(err, kernel.ENXIO) || errors.Is(err, kernel.EPERM) {
		return fmt.Errorf("the kernel lacks ng_%[1]s; load it with: kldload ng_%[1]s", kind)
	}
	return fmt.Errorf("making an ng_%s node: %w", kind, err)
}
