package provision

import (
	"fmt"

	"github.com/ngarp/ngarp/internal/subfile"
)

// NoMaxRemove stands for the lack of --max-remove.
const NoMaxRemove = -1

// CheckPrune refuses to remove more than maxRemove subscribers. With [NoMaxRemove] that is a tenth of them,
// or five if that is more, and none if the file keeps nobody.
func CheckPrune(file *subfile.File, changes []Change, existing []Existing, maxRemove int) error {
	const share, few = 10, 5
	removed, extra, all := 0, 0, 0
	for i := range changes {
		if changes[i].Removes() {
			removed++
		}
		if changes[i].Kind == Extra && !changes[i].Is.Subscriber.Session() {
			extra++
		}
	}
	for i := range existing {
		if !existing[i].spare && !existing[i].Subscriber.Session() {
			all++
		}
	}
	allowed := maxRemove
	switch {
	case maxRemove != NoMaxRemove:
	case extra == all:
		allowed = 0
	default:
		allowed = max(all/share, few)
	}
	if removed > allowed {
		return fmt.Errorf("%s would remove %d of %d subscribers; if the file is whole, allow that with --max-remove %d", file.Name, removed, all, removed)
	}
	return nil
}
