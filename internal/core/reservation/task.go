package reservation

import (
	"errors"
	"slices"
	"time"

	"rota/api"
	"rota/internal/core"
)

// Validate refuses paths that could not be reserved.
func Validate(paths []string) error {
	_, err := wanted(paths)
	return err
}

// wanted reads paths into reservations that nobody holds yet, each once.
func wanted(paths []string) (all []*Reservation, err error) {
	for _, text := range paths {
		r := &Reservation{}
		if r.Path, err = normalize(text); err == nil {
			r.parsed, err = parse(r.Path)
		}
		if err != nil {
			return nil, api.Errorf(api.Invalid, "the path %.100q cannot be reserved: %v", text, err).
				WithFix("Give paths or globs from the repository's root, such as src/** or go.mod.").With("field", "paths")
		}
		if !slices.ContainsFunc(all, r.samePath) {
			all = append(all, r)
		}
	}
	return all, nil
}

func (r *Reservation) samePath(other *Reservation) bool { return r.Path == other.Path }

// MayTake refuses a member a task whose paths another has reserved.
func MayTake(c *core.Call, task int64, paths []string, handle string) error {
	own, _ := wanted(paths) // the task's edit validated them
	var p probe
	for _, w := range own {
		if r := p.rival(c, w.parsed, handle, task); r != nil {
			return r.refusal(c).WithFix("Call `next` without a number for other work, or ask %s.", r.Holder)
		}
	}
	return nil
}

func (r *Reservation) refusal(c *core.Call) *api.Error {
	v, purpose := r.View(c), ""
	if v.Task != 0 {
		purpose = " for task " + string(api.TaskNumber(v.Task))
	}
	return api.Errorf(api.PathReserved, "%s has reserved an overlapping path%s until %s", v.Holder, purpose, v.ExpiresAt.Format(time.RFC3339)).
		With("reservation", r.ID).With("holder", v.Holder).With("task", v.Task).With("expires_at", v.ExpiresAt).With("path", v.Path).With("quote", v.Words())
}

// InTheWay is the id of the reservation that a refusal is about, or 0.
func InTheWay(err error) (id int64) {
	if refusal, ok := errors.AsType[*api.Error](err); ok {
		id, _ = refusal.Details["reservation"].(int64)
	}
	return id
}

// Follow makes a task's reservations those of its claim: they end with no holder,
// move to a new one, and cover the task's paths as far as others have not reserved
// those since. It reports whether any path came free.
func Follow(c *core.Call, task int64, holder string, paths []string) (freed bool) {
	var own []*Reservation
	if holder != "" {
		own, _ = wanted(paths)
	}
	for _, r := range Select(c, func(r *Reservation) bool { return r.Task == task }) {
		if holder == "" || r.ofTask && !slices.ContainsFunc(own, r.samePath) {
			r.free(c)
			freed = true
			continue
		}
		own = slices.DeleteFunc(own, r.samePath)
		if r.Holder != holder {
			r.Holder = holder
			r.save(c)
			r.record(c, "path.moved")
		}
	}
	var p probe
	for _, r := range own {
		if p.rival(c, r.parsed, holder, task) == nil {
			r.Holder, r.Task, r.ofTask = holder, task, true
			add(c, r)
		}
	}
	return freed
}
