package api

// NewTask describes a task to add.
type NewTask struct {
	Title         string    `json:"title" is:"required,max=500" doc:"what to do, in one line"`
	Body          string    `json:"body,omitzero" is:"text,bytes=65536" doc:"input, action and output"`
	Criteria      []string  `json:"criteria,omitzero" is:"max=64" doc:"what a checker should find true"`
	Tags          []string  `json:"tags,omitzero" is:"max=32,each=100" doc:"labels to filter by"`
	Priority      *int      `json:"priority,omitzero" is:"max=4" doc:"0 (first) to 4; default 2"`
	After         []TaskRef `json:"after,omitzero" is:"each=200" doc:"tasks that must be accepted first"`
	Gates         []int64   `json:"gates,omitzero" doc:"gates that must clear first"`
	Paths         []string  `json:"paths,omitzero" is:"each=1024" doc:"files or globs that the work will edit"`
	Assignee      string    `json:"assignee,omitzero" is:"max=64" doc:"the only member who may take it"`
	IndependentOf []TaskRef `json:"independent_of,omitzero" is:"each=200" doc:"tasks whose doers may neither do nor check this one"`
}

// PlanEntry is a task in a plan.
type PlanEntry struct {
	Key string `json:"key,omitzero" is:"max=200" doc:"how other entries name this one"`
	NewTask
}

// PlannedTask tells which number an entry got.
type PlannedTask struct {
	Key    string `json:"key,omitzero"`
	Number int64  `json:"number"`
}

// Inputs and outputs of the operations on tasks.
type (
	TaskOut struct {
		Task Task `json:"task"`
	}
	TaskIn struct {
		Task int64 `json:"task" is:"required" doc:"the task's number"`
	}
	TaskReasonIn struct {
		Task   int64  `json:"task" is:"required" doc:"the task's number"`
		Reason string `json:"reason" is:"required,text" doc:"why; kept in the task's history"`
	}
	TaskPlanIn struct {
		Tasks  []PlanEntry `json:"tasks" is:"required,max=10000" doc:"entries like task.add's input, which name each other by key"`
		DryRun bool        `json:"dry_run,omitzero" doc:"check the plan and add nothing"`
	}
	TaskPlanOut struct {
		Tasks  []PlannedTask `json:"tasks"`
		DryRun bool          `json:"dry_run,omitzero"`
	}
	TaskGetIn struct {
		Task    int64 `json:"task" is:"required" doc:"the task's number"`
		History bool  `json:"history,omitzero" doc:"include every entry and revision"`
		Reading
	}
	TaskListIn struct {
		State  TaskState `json:"state,omitzero" is:"enum=open|claimed|done|accepted|retired|deleted" doc:"default all but deleted"`
		Tag    string    `json:"tag,omitzero" is:"max=100" doc:"only tasks with this tag"`
		Holder string    `json:"holder,omitzero" is:"max=64" doc:"only tasks that this member holds"`
		Ready  *bool     `json:"ready,omitzero" doc:"true: tasks that can be taken now; false: open tasks that cannot"`
		Page
		Reading
	}
	TaskProgressIn struct {
		Task int64  `json:"task" is:"required" doc:"the task's number"`
		Note string `json:"note" is:"required,text,bytes=65536" doc:"what whoever continues should know"`
	}
	TaskDoneIn struct {
		Task     int64    `json:"task" is:"required" doc:"the task's number"`
		Result   string   `json:"result,omitzero" is:"text,bytes=65536" doc:"what you did and where it is"`
		Post     int64    `json:"post,omitzero" doc:"a post of yours that is the result, in place of result"`
		Evidence []string `json:"evidence,omitzero" is:"max=32,each=300" doc:"locators such as commit:SHA or post:N"`
		Verified []string `json:"verified,omitzero" is:"max=64" doc:"what you ran or saw"`
		Assumed  []string `json:"assumed,omitzero" is:"max=64" doc:"what you did not check"`
		Revision int64    `json:"revision,omitzero" doc:"needed if the task changed after you took it"`
		Checkout
	}
	// Check is how a result was checked.
	Check struct {
		Method     string   `json:"method,omitzero" is:"enum=read|ran" doc:"whether you read the work or ran it; default read"`
		Evidence   []string `json:"evidence,omitzero" is:"max=32,each=300" doc:"locators such as commit:SHA or post:N"`
		Rejections *int     `json:"rejections,omitzero" doc:"the task's rejections when you read it; refuses the check if the result has been redone since"`
	}
	TaskConfirmIn struct {
		Task int64  `json:"task" is:"required" doc:"the task's number"`
		Note string `json:"note,omitzero" is:"text" doc:"what you checked"`
		Check
	}
	TaskRejectIn struct {
		Task   int64  `json:"task" is:"required" doc:"the task's number"`
		Reason string `json:"reason" is:"required,text" doc:"what is wrong, so that the doer can mend it"`
		Check
	}
	TaskRejectOut struct {
		Task   Task     `json:"task"`
		Voided []string `json:"voided"` // whose confirmations no longer count
	}
	TaskChangeIn struct {
		Task          int64     `json:"task" is:"required" doc:"the task's number"`
		Revision      int64     `json:"revision" is:"required" doc:"the revision that you read"`
		Reason        string    `json:"reason" is:"required" doc:"why; kept in the task's history"`
		Title         string    `json:"title,omitzero" is:"max=500" doc:"the new title"`
		Body          *string   `json:"body,omitzero" is:"text,bytes=65536" doc:"the new body"`
		Criteria      []string  `json:"criteria,omitzero" is:"max=64" doc:"all the criteria"`
		Tags          []string  `json:"tags,omitzero" is:"max=32,each=100" doc:"all the tags"`
		Priority      *int      `json:"priority,omitzero" is:"max=4" doc:"0 (first) to 4"`
		After         []TaskRef `json:"after,omitzero" is:"each=200" doc:"all the prerequisites"`
		Gates         []int64   `json:"gates,omitzero" doc:"all the gates"`
		Paths         []string  `json:"paths,omitzero" is:"each=1024" doc:"all the paths"`
		Assignee      *string   `json:"assignee,omitzero" is:"max=64" doc:"the only member who may take it"`
		IndependentOf []TaskRef `json:"independent_of,omitzero" is:"each=200" doc:"all the tasks that it is independent of"`
		Clear         []string  `json:"clear,omitzero" is:"enum=body|criteria|tags|after|gates|paths|assignee|independent_of" doc:"fields to empty"`
	}
	TaskRetireIn struct {
		Task         int64       `json:"task" is:"required" doc:"the task's number"`
		Reason       string      `json:"reason" is:"required,text" doc:"why; kept in the task's history"`
		Replacements []PlanEntry `json:"replacements,omitzero" doc:"new successors, as in task.plan"`
		ReplacedBy   []TaskRef   `json:"replaced_by,omitzero" is:"each=200" doc:"successors that exist already"`
	}
	TaskRetireOut struct {
		Task         Task          `json:"task"`
		Replacements []PlannedTask `json:"replacements"`
	}
	TaskDeferIn struct {
		Task   int64  `json:"task" is:"required" doc:"the task's number"`
		Reason string `json:"reason" is:"required,text" doc:"why; kept in the task's history"`
		Until  string `json:"until,omitzero" is:"max=64" doc:"a time, date or duration; default until it is resumed"`
	}
	TaskHandoffIn struct {
		Task   int64  `json:"task" is:"required" doc:"the task's number"`
		To     string `json:"to" is:"required,max=64" doc:"the member who may take it over"`
		Reason string `json:"reason,omitzero" is:"text" doc:"why, and where the work stands"`
	}
)

// Operations on tasks.
var (
	TaskAdd = declare[NewTask, TaskOut](Spec{
		Name: "task.add", Verb: "add", Tool: "add", Summary: "Add a task.",
		Write: true, Role: Writer, Args: []string{"title"}, Example: `"Add the login form" --after 3 --criteria "go test ./... passes"`,
	})
	TaskPlan = declare[TaskPlanIn, TaskPlanOut](Spec{
		Name: "task.plan", Summary: "Add many tasks at once, all or none.",
		Write: true, Role: Writer, Large: true, Example: "--file plan.json --dry-run",
	})
	TaskGet = declare[TaskGetIn, TaskOut](Spec{
		Name: "task.get", Summary: "Show a task with its result, checks and latest notes.",
		Role: Reader, Args: []string{"task"}, Example: "12 --history",
	})
	TaskList = declare[TaskListIn, List[Task]](Spec{
		Name: "task.list", Summary: "List tasks by number; headlines by default.",
		Role: Reader, Example: "--ready --tag backend",
	})
	TaskProgress = declare[TaskProgressIn, TaskOut](Spec{
		Name: "task.progress", Summary: "Add a note to a task that you hold; it outlives your claim.",
		Write: true, Role: Writer, Who: Named, Args: []string{"task", "note"}, Example: `12 "Schema is in; handlers are next"`,
	})
	TaskDone = declare[TaskDoneIn, TaskOut](Spec{
		Name: "task.done", Verb: "done", Tool: "done", Summary: "Finish a task that you hold, with its result.",
		Write: true, Role: Writer, Who: Named, Args: []string{"task", "result"}, Example: `12 "Added the form" --verified "go test ./..."`,
	})
	TaskConfirm = declare[TaskConfirmIn, TaskOut](Spec{
		Name: "task.confirm", Verb: "confirm", Tool: "check", Summary: "Confirm someone else's result.",
		Write: true, Role: Writer, Who: Named, Args: []string{"task", "note"}, Example: `12 "Tests pass" --method ran`,
	})
	TaskReject = declare[TaskRejectIn, TaskRejectOut](Spec{
		Name: "task.reject", Verb: "reject", Tool: "check", Summary: "Return a result to its doer, with the reason.",
		Write: true, Role: Writer, Who: Named, Args: []string{"task", "reason"}, Example: `12 "An empty password is accepted"`,
	})
	TaskPass = declare[TaskIn, TaskOut](Spec{
		Name: "task.pass", Tool: "check", Summary: "Decline a check; it is not offered to you again.",
		Write: true, Role: Writer, Who: Named, Args: []string{"task"}, Example: "12",
	})
	TaskChange = declare[TaskChangeIn, TaskOut](Spec{
		Name: "task.change", Summary: "Revise an open or claimed task: as a coordinator, or as its adder before it is taken.",
		Write: true, Role: Writer, Args: []string{"task"}, Example: `12 --revision 1 --priority 0 --reason "Blocks the release"`,
	})
	TaskRetire = declare[TaskRetireIn, TaskRetireOut](Spec{
		Name: "task.retire", Summary: "Close an unaccepted task, optionally naming or adding its successors.",
		Write: true, Role: Coordinator, Args: []string{"task", "reason"}, Example: `12 "Split in two" --replacements '[{"title":"Form"},{"title":"Handler"}]'`,
	})
	TaskDelete = declare[TaskReasonIn, TaskOut](Spec{
		Name: "task.delete", Summary: "Erase a task that was never taken: as an admin, or as its only author.",
		Write: true, Role: Writer, Args: []string{"task", "reason"}, Example: `12 "Added twice"`,
	})
	TaskRelease = declare[TaskReasonIn, TaskOut](Spec{
		Name: "task.release", Summary: "End a claim without counting a lapse.",
		Write: true, Role: Writer, Args: []string{"task", "reason"}, Example: `12 "Needs database access"`,
	})
	TaskDefer = declare[TaskDeferIn, TaskOut](Spec{
		Name: "task.defer", Summary: "Park a task, so that it is neither handed out nor reported as stalled.",
		Write: true, Role: Writer, Args: []string{"task", "reason"}, Example: `12 "After the release" --until 2d`,
	})
	TaskResume = declare[TaskIn, TaskOut](Spec{
		Name: "task.resume", Summary: "End a task's deferral.",
		Write: true, Role: Writer, Args: []string{"task"}, Example: "12",
	})
	TaskHandoff = declare[TaskHandoffIn, TaskOut](Spec{
		Name: "task.handoff", Summary: "Offer your claim to a member, who accepts by taking the task by number.",
		Write: true, Role: Writer, Who: Named, Args: []string{"task", "to", "reason"}, Example: "12 builder",
	})
)
