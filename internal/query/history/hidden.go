package history

import (
	"time"

	"github.com/ngarp/ngarp/internal/watchlog"
)

// hiddenHolder is an entry or a route that the key may fit from some time on, though its line does not say so.
type hiddenHolder struct {
	from time.Time
	why  string
}

// whyHidden says why the key may be that of a holder whom it does not fit. It is empty if the key cannot be.
func (s *subject) whyHidden(rec *watchlog.Record) string {
	switch {
	case s.addresses.IsValid():
	case s.Circuit != nil:
		if rec.HidesCircuit() {
			return circuitHidden
		}
	// A MAC is in the description only of a holder who has no entry with one.
	case rec.HidesName() && (!s.MAC.Whole() || rec.MAC == ""):
		return nameHidden
	}
	return ""
}

// followHidden follows the entries and routes whose circuit or description, which may be the key, is not known.
func (r *replay) followHidden(rec *watchlog.Record) {
	key, why := keyOf(rec), r.key.whyHidden(rec)
	if old, wasOpen := r.run.hidden[key]; wasOpen {
		delete(r.run.hidden, key)
		r.doubt(span{old.from, rec.Time}, old.why)
	}
	if why == "" {
		return
	}
	r.isRough = true
	r.doubt(span{rec.Since, rec.Time}, why)
	if !isEnd(rec.Kind) {
		r.run.hidden[key] = hiddenHolder{rec.Time, why}
	}
}
