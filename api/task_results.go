package api

// TaskResults says where accepted work is, for whoever merges it.
var TaskResults = declare[Page, List[Prerequisite]](Spec{
	Name: "task.results", Summary: "List the accepted tasks' results, with their commits and branches.", Role: Reader,
})
