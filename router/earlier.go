package router

import (
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// recallAnswers spares the eiface nodes a question that they answered in [Need.Earlier]. Such a
// node makes one interface and goes with it, so its answer holds as long as that interface is here.
func (r *reading) recallAnswers() {
	// Files that were put together by hand may have the nodes of another boot than the interfaces.
	if r.Earlier == nil || !r.Earlier.readTogether || !r.Live {
		return
	}
	madeBy := make(map[ngbridge.ID]*join.Interface, r.Earlier.Interfaces.Len())
	for was := range r.Earlier.Interfaces.All() {
		if port := was.Port; port != nil && port.Node != nil && port.Node.Type == ngbridge.TypeEiface && port.Certainty == ngbridge.Confirmed {
			madeBy[port.Node.ID] = was
		}
	}
	r.graph.Recall = func(n *ngbridge.Node) *parse.Interface {
		if was := madeBy[n.ID]; was != nil && was.Port.Node.Name == n.Name {
			if is := r.Interfaces.ByIndex(was.Index); is.IsSurelySameAs(was) {
				return &is.Interface
			}
		}
		return nil
	}
}
