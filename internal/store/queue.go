package store

import "slices"

const (
	maxGroup  = 256
	maxQueued = 4096 // for one space
)

// lane holds the writes that wait for one writer. Its spaces take turns, so a
// busy one delays the others by one group at most.
type lane struct {
	queues map[int64][]*write
	turns  []int64 // the spaces with a queue
}

func (s *Store) enqueue(w *write) error {
	id := s.db.lane(w.space)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return ErrUnreachable
	}
	l := s.lanes[id]
	if l == nil {
		l = &lane{queues: map[int64][]*write{}}
		s.lanes[id] = l
		s.writers.Go(func() { s.drain(id) })
	}
	switch len(l.queues[w.space]) {
	case 0:
		l.turns = append(l.turns, w.space)
	case maxQueued:
		return ErrBusy
	}
	l.queues[w.space] = append(l.queues[w.space], w)
	return nil
}

// drain commits whatever queued during the previous commit. No timer is
// needed: the slower the disk, the larger the groups.
func (s *Store) drain(id int64) {
	for {
		s.mu.Lock()
		group := s.lanes[id].take()
		if len(group) == 0 {
			delete(s.lanes, id)
			s.mu.Unlock()
			return
		}
		s.mu.Unlock()
		for len(group) > 0 {
			group = slices.Delete(group, 0, s.settle(group))
		}
	}
}

func (l *lane) take() (group []*write) {
	for len(l.turns) > 0 && len(group) < maxGroup {
		space := l.turns[0]
		queue := l.queues[space]
		n := min(len(queue), max(1, (maxGroup-len(group))/len(l.turns)))
		group, l.turns = append(group, queue[:n]...), l.turns[1:]
		if clear(queue[:n]); n == len(queue) {
			delete(l.queues, space)
		} else {
			l.queues[space], l.turns = queue[n:], append(l.turns, space)
		}
	}
	return group
}

// Queued is the number of writes that wait for a writer.
func (s *Store) Queued() (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, l := range s.lanes {
		for _, queue := range l.queues {
			n += len(queue)
		}
	}
	return n
}
