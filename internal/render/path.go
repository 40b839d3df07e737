package render

import "rota/api"

func init() {
	show(api.PathReserve, func(t *Text, out api.ReservationsOut) {
		t.Line("Reserved %s.", plural(len(out.Reservations), "path"))
		for _, r := range out.Reservations {
			t.reservationRow(r)
		}
	})
	show(api.PathRelease, func(t *Text, out api.ReservationsOut) { t.Line("Released %s.", plural(len(out.Reservations), "path")) })
	show(api.PathList, func(t *Text, page api.List[api.Reservation]) { list(t, page, "reservations", t.reservationRow) })
	show(api.PathCheck, func(t *Text, out api.PathCheckOut) {
		if t.Reserved(out.Reserved); len(out.Reserved) == 0 {
			t.Line("Nobody else has reserved these.")
		}
	})
}

func (t *Text) reservationRow(r api.Reservation) {
	t.Row(r.Words(), forTask(r.Task), "until "+t.when(r.ExpiresAt))
}

func forTask(task int64) string {
	if task == 0 {
		return ""
	}
	return "for task " + number(task)
}

// Reserved says who has reserved some files, and whom to ask.
func (t *Text) Reserved(conflicts []api.PathConflict) {
	const most = 10
	for _, c := range conflicts[:min(len(conflicts), most)] {
		t.Row(c.Words(), Escape(c.File), "is reserved", forTask(c.Task), "until "+t.when(c.ExpiresAt))
	}
	if len(conflicts) > most {
		t.Line("So are %d more files.", len(conflicts)-most)
	}
	if len(conflicts) > 0 {
		t.Then("Do not change it another way. Ask %s with `post.send`, or do other work: you will be told when it is free.", conflicts[0].Holder)
	}
}
