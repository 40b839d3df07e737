package web

import "rota/api"

func init() {
	pages["/{$}"] = func(*visit) page { return page{Redirect: "/spaces"} }
	pages["/spaces"] = spacesPage
	pages[inSpace+"/settings"] = settingsPage
	after(api.SpaceCreate, func(_ *visit, out api.SpaceOut) outcome { return outcome{Location: address("spaces", out.Space.Name)} })
	after(api.SpaceLeave, func(*visit, api.MemberOut) outcome { return outcome{Location: "/"} })
}

type spaceSummary struct {
	api.Space
	Progress  progress
	Attention attention
}

func spacesPage(v *visit) page {
	list := ask(v, api.SpaceList, v.page())
	if v.Me.Handle == "" && list.Total == 0 {
		return page{Template: "signin", Title: "Sign in"}
	}
	summaries := make([]spaceSummary, len(list.Items))
	for i, space := range list.Items {
		within := *v
		within.space, within.Space = space.Name, space
		within.enter()
		board, _ := try(&within, api.TaskBoard, api.TaskBoardIn{Limit: 1})
		summaries[i] = spaceSummary{space, progressOf(board), glance(&within)}
	}
	return page{Template: "spaces", Title: "Spaces", Data: struct {
		List   api.List[api.Space]
		Spaces []spaceSummary
	}{list, summaries}}
}

func settingsPage(v *visit) page {
	return page{Template: "settings", Title: "Settings", Section: "settings", Data: ask(v, api.SpaceGet, api.None{}).Space}
}

// progress is the share of the plan in each lane, the finished end first.
type progress struct {
	api.TaskCounts
	Total   int64
	Percent int64 // accepted
	Parts   []progressPart
}

type progressPart struct {
	api.BoardLane
	From, Width float64 // in percent
}

func progressOf(board api.TaskBoardOut) progress {
	p := progress{TaskCounts: board.Counts, Total: board.Counts.Unaccepted() + board.Counts.Accepted}
	whole, from := float64(max(1, p.Total)), 0.0
	p.Percent = 100 * p.Accepted / int64(whole)
	for i := range board.Lanes {
		lane := board.Lanes[len(board.Lanes)-1-i]
		p.Parts = append(p.Parts, progressPart{lane, from, 100 * float64(lane.Total) / whole})
		from += p.Parts[i].Width
	}
	return p
}
