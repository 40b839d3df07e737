package reservation

import (
	"cmp"
	"path"
	"slices"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/member"
)

// maxHeld bounds the work of one test for overlap.
const maxHeld = 2000

// Reserve gives the caller all of the paths or none. The caller must hold in.Task.
func Reserve(c *core.Call, in *api.PathReserveIn) (out api.ReservationsOut, err error) {
	all, err := wanted(in.Paths)
	if err != nil {
		return out, err
	}
	if len(*held(c))+len(all) > maxHeld {
		return out, api.Errorf(api.TooLarge, "a space has at most %d reservations", maxHeld).WithFix("Reserve a folder or a glob in place of its files.")
	}
	var p probe
	for _, w := range all {
		if r := p.rival(c, w.parsed, c.Me(), 0); r != nil {
			return out, r.refusal(c).WithFix("Ask %s, or do other work: you will be told when it is free.", r.Holder)
		}
	}
	for _, r := range all {
		r.Holder, r.Task = c.Me(), in.Task
		if same := Select(c, func(had *Reservation) bool { return had.samePath(r) && had.Holder == r.Holder && had.Task == r.Task }); len(same) > 0 {
			r = same[0]
		} else {
			if r.Task == 0 {
				r.lastFor(c, c.Settings().ClaimTTL.Std())
			}
			add(c, r)
		}
		out.Reservations = append(out.Reservations, r.View(c))
	}
	return out, nil
}

// Release ends reservations of the caller's, or of a member that it answers for or administers.
func Release(c *core.Call, in *api.PathReleaseIn) (out api.ReservationsOut, err error) {
	holder, err := member.Get(c, cmp.Or(in.Holder, c.Me()))
	if err != nil {
		return out, err
	}
	if holder.Handle != c.Me() && holder.Operator != c.Me() && !c.Caller.Role.AtLeast(api.Admin) {
		return out, api.Errorf(api.Denied, "you cannot end the reservations of %s", holder.Handle).WithFix("Ask %s, its operator or an admin.", holder.Handle)
	}
	named, err := wanted(in.Paths)
	if err != nil {
		return out, err
	}
	ending := Select(c, func(r *Reservation) bool {
		return r.Holder == holder.Handle && (named == nil && !r.ofTask || slices.ContainsFunc(named, r.samePath))
	})
	for _, w := range named {
		if !slices.ContainsFunc(ending, w.samePath) {
			return out, api.Errorf(api.NotFound, "%s has not reserved %.100q", holder.Handle, w.Path).WithFix("Give a path as `path.list` shows it.")
		}
	}
	if i := slices.IndexFunc(ending, func(r *Reservation) bool { return r.ofTask }); i >= 0 {
		return out, api.Errorf(api.Invalid, "%.100q is one of the paths of task %d, which last as long as its claim", ending[i].Path, ending[i].Task).
			WithFix("Finish the task, or use `task.release` or `task.change`.")
	}
	for _, r := range ending {
		out.Reservations = append(out.Reservations, r.View(c))
		r.free(c)
	}
	return out, nil
}

// List lists the reservations, oldest first.
func List(c *core.Call, in *api.Page) (api.List[api.Reservation], error) {
	after, err := core.AfterNumber(*in)
	if err != nil {
		return api.List[api.Reservation]{}, err
	}
	rest := Select(c, func(r *Reservation) bool { return r.ID > after })
	page := core.PageOf(*in, rest[:min(len(rest), in.Size()+1)], int64(len(*held(c))), func(r *Reservation) string { return core.NumberCursor(r.ID) })
	out := api.List[api.Reservation]{Items: []api.Reservation{}, Total: page.Total, Cursor: page.Cursor, More: page.More}
	for _, r := range page.Items {
		out.Items = append(out.Items, r.View(c))
	}
	return out, nil
}

// Blocks reports whether another member has reserved any of the files.
func Blocks(c *core.Call, files []string) bool {
	var p probe
	return slices.ContainsFunc(files, func(file string) bool { return p.keeper(c, file) != nil })
}

// keeper is another member's reservation of a file, or nil. A bare folder's name and a
// glob can both come to cover one file, and then the older reservation has it.
func (p *probe) keeper(c *core.Call, file string) *Reservation {
	name := exactly(path.Clean(file))
	for _, r := range *held(c) {
		if _, covers := p.overlap(name, r.pattern()); covers {
			if r.Holder == c.Me() {
				return nil
			}
			return r
		}
	}
	return nil
}

// Check finds the files that others have reserved, and has the caller told when they come free.
func Check(c *core.Call, in *api.PathCheckIn) (out api.PathCheckOut, err error) {
	views := map[int64]api.Reservation{}
	var p probe
	for _, file := range in.Files {
		r := p.keeper(c, file)
		if r == nil {
			continue
		}
		if _, seen := views[r.ID]; !seen {
			views[r.ID] = r.View(c)
			Remember(c, r.ID, c.Me())
		}
		out.Reserved = append(out.Reserved, api.PathConflict{File: file, Reservation: views[r.ID]})
	}
	return out, nil
}
