package ngbridge

// shelf holds what a [Replay] knows of each node. A recording has several replies
// of one node in a row, so they hang off one entry and cost one lookup together.
type shelf struct {
	// position says where in entries each node is.
	position map[ID]int32
	entries  []shelved
	replies  []shelvedReply
	// described counts the entries that have their info.
	described int
	// unusual has the replies to questions that a Graph never asks. There is no
	// bound on their kinds, so they could make a node's chain of replies long.
	unusual map[replyKey][]byte
	// recent is the position of the entry that was looked up last.
	recent int32
}

// shelved is one node. Its info is nil if only its replies are known.
type shelved struct {
	info nodeInfo
	id   ID
	// newest is the position of the node's last reply plus one, or zero if it has none.
	newest int32
}

type shelvedReply struct {
	message  []byte
	question Question
	// earlier continues the chain that [shelved.newest] begins.
	earlier int32
}

type replyKey struct {
	node     ID
	question Question
}

// reserve sizes an empty shelf for a recording, since growing it would leave as much garbage.
func (s *shelf) reserve(recordingSize int) {
	if s.position != nil {
		return
	}
	const bytesPerNode, repliesPerNode = 700, 3
	nodes := min(recordingSize/bytesPerNode, MostNodes)
	s.position, s.entries = make(map[ID]int32, nodes), make([]shelved, 0, nodes)
	s.replies, s.unusual = make([]shelvedReply, 0, repliesPerNode*nodes), map[replyKey][]byte{}
}

// find returns the entry of a node, or nil. It is valid until the next is added.
func (s *shelf) find(id ID) *shelved {
	if int(s.recent) >= len(s.entries) || s.entries[s.recent].id != id {
		at, known := s.position[id]
		if !known {
			return nil
		}
		s.recent = at
	}
	return &s.entries[s.recent]
}

func (s *shelf) findOrAdd(id ID) *shelved {
	if entry := s.find(id); entry != nil {
		return entry
	}
	s.recent = int32(len(s.entries))
	s.position[id], s.entries = s.recent, append(s.entries, shelved{id: id})
	return &s.entries[s.recent]
}

// info returns the description of a node, or nil.
func (s *shelf) info(id ID) nodeInfo {
	if entry := s.find(id); entry != nil {
		return entry.info
	}
	return nil
}

// addInfo keeps the description of a node, unless it has one.
func (s *shelf) addInfo(info nodeInfo) {
	if info.id() == 0 {
		return
	}
	if entry := s.findOrAdd(info.id()); entry.info == nil {
		entry.info = info
		s.described++
	}
}

// replaceInfo keeps the description of a node in place of any that it has.
func (s *shelf) replaceInfo(info nodeInfo) {
	s.addInfo(info)
	s.findOrAdd(info.id()).info = info
}

// infos yields the description of each node that has one.
func (s *shelf) infos(yield func(nodeInfo) bool) {
	for i := range s.entries {
		if info := s.entries[i].info; info != nil && !yield(info) {
			return
		}
	}
}

// addReply keeps a node's reply in place of any earlier one to the same question.
func (s *shelf) addReply(id ID, q Question, message []byte) {
	if q.shape().name == "" {
		s.unusual[replyKey{id, q}] = message
		return
	}
	entry := s.findOrAdd(id)
	if old := s.inChain(entry, q); old != nil {
		old.message = message
		return
	}
	s.replies = append(s.replies, shelvedReply{message, q, entry.newest})
	entry.newest = int32(len(s.replies))
}

// reply returns a node's reply to a question, or nil.
func (s *shelf) reply(id ID, q Question) []byte {
	if entry := s.find(id); entry != nil {
		if reply := s.inChain(entry, q); reply != nil {
			return reply.message
		}
	}
	return s.unusual[replyKey{id, q}]
}

func (s *shelf) inChain(entry *shelved, q Question) *shelvedReply {
	for at := entry.newest; at != 0; at = s.replies[at-1].earlier {
		if s.replies[at-1].question == q {
			return &s.replies[at-1]
		}
	}
	return nil
}

// isUnused reports whether nothing was ever added, not even an empty recording.
func (s *shelf) isUnused() bool { return s.position == nil }
