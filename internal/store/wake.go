package store

import "sync"

// Topic is what a waiter waits on. Its name holds no newline.
type Topic struct {
	Space int64
	Name  string
}

// Wake signals the topic's watchers on every node, after the commit.
func (tx *Tx) Wake(name string) {
	b := tx.batch
	if b.wakes == nil {
		b.wakes = map[Topic]struct{}{}
	}
	b.wakes[Topic{tx.Space, name}] = struct{}{}
}

// Watch returns a channel that is signalled after each Wake of one of the
// topics. A signal is only a hint to look again. Call stop when done.
func (s *Store) Watch(topics ...Topic) (signal <-chan struct{}, stop func()) {
	h, ch := &s.hub, make(chan struct{}, 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.watchers == nil {
		h.watchers = map[Topic]watchers{}
	}
	for _, t := range topics {
		if h.watchers[t] == nil {
			h.watchers[t] = watchers{}
		}
		h.watchers[t][ch] = struct{}{}
	}
	return ch, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		for _, t := range topics {
			if delete(h.watchers[t], ch); len(h.watchers[t]) == 0 {
				delete(h.watchers, t)
			}
		}
	}
}

type hub struct {
	mu       sync.Mutex
	watchers map[Topic]watchers
}

type watchers map[chan struct{}]struct{}

func (w watchers) signal() {
	for ch := range w {
		select {
		case ch <- struct{}{}:
		default:
		}
	}
}

func (h *hub) wake(topics []Topic) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, t := range topics {
		h.watchers[t].signal()
	}
}

func (h *hub) wakeAll() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, w := range h.watchers {
		w.signal()
	}
}
