package core

import "context"

// Errand is what a rule returns, in place of a refusal, when it needs something
// from outside the store. The errand runs with no transaction open. Unless it
// fails, the rule then runs again with Call.ErrandDone set.
type Errand func(context.Context) error

func (Errand) Error() string { return "the rule needs an errand" }
