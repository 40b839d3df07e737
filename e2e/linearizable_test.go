//go:build unix

package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"rota/api"
	"rota/client"
	. "rota/internal/rotatest"
)

// claimStep is one call on a task, and claimOutcome its answer.
type (
	claimStep struct {
		op, by string
		task   int64
	}
	claimOutcome struct {
		refused bool
		lapses  int // of the task, when the call succeeded
	}
	claimState struct {
		holder, lapsedFrom string
		lapses             int
		done               bool
	}
)

// apply is the rule of claims for one task, with no lapse.
func (s claimState) apply(step claimStep) (next claimState, allowed bool) {
	switch step.op {
	case "take":
		return claimState{holder: step.by, lapses: s.lapses}, !s.done && (s.holder == "" || s.holder == step.by)
	case "release":
		return claimState{lapses: s.lapses}, s.holder == step.by
	}
	return claimState{done: true, lapses: s.lapses}, s.holder == step.by || s.lapsedFrom == step.by
}

// A claim may lapse before any step, but the count of lapses in each answer
// must then show it, so a lapse cannot excuse a second holder.
var claimModel = porcupine.NondeterministicModel{
	Init: func() []any { return []any{claimState{}} },
	Partition: func(history []porcupine.Operation) (byTask [][]porcupine.Operation) {
		index := map[int64]int{}
		for _, op := range history {
			task := op.Input.(claimStep).task
			if _, seen := index[task]; !seen {
				index[task], byTask = len(byTask), append(byTask, nil)
			}
			byTask[index[task]] = append(byTask[index[task]], op)
		}
		return byTask
	},
	Step: func(state, input, output any) (states []any) {
		possible, outcome := []claimState{state.(claimState)}, output.(claimOutcome)
		if s := possible[0]; s.holder != "" {
			possible = append(possible, claimState{lapsedFrom: s.holder, lapses: s.lapses + 1})
		}
		for _, s := range possible {
			if next, allowed := s.apply(input.(claimStep)); !allowed && outcome.refused {
				states = append(states, s)
			} else if allowed && !outcome.refused && outcome.lapses == s.lapses {
				states = append(states, next)
			}
		}
		return states
	},
}

// losingAnswers drops some answers after the server has acted.
func losingAnswers(c *client.Client, random *rand.Rand) *client.Client {
	send := c.Transport
	c.Transport = func(ctx context.Context, req api.Request) (api.Reply, error) {
		reply, err := send(ctx, req)
		if random.IntN(10) == 0 {
			return api.Reply{}, api.Errorf(api.Unavailable, "the answer was lost")
		}
		return reply, err
	}
	return c
}

func (step claimStep) run(ctx context.Context, c *client.Client) (claimOutcome, error) {
	var out api.TaskOut
	var err error
	switch step.op {
	case "take":
		var job api.NextOut
		if job, err = client.Call(ctx, c, api.Next, api.NextIn{Task: step.task}); err == nil {
			out.Task = *job.Task
		}
	case "release":
		out, err = client.Call(ctx, c, api.TaskRelease, api.TaskReasonIn{Task: step.task, Reason: "Enough"})
	default:
		out, err = client.Call(ctx, c, api.TaskDone, api.TaskDoneIn{Task: step.task, Result: "Done"})
	}
	if slices.Contains([]api.Code{api.TaskNotOpen, api.TaskNotHolder, api.Denied}, api.CodeOf(err)) {
		return claimOutcome{refused: true}, nil
	}
	return claimOutcome{lapses: out.Task.Lapses}, err
}

func TestClaimsAreLinearizableUnderKillsAndLostAnswers(t *testing.T) {
	EachDatabase(t, func(t *testing.T, db string) {
		const tasks, agents = 6, 5
		n := startNode(NewShell(t, db), db)
		owner := founded(n)
		must(t, owner, api.SpaceSet, api.Settings{ClaimTTL: new(api.Duration(time.Second))})
		for range tasks {
			must(t, owner, api.TaskAdd, api.NewTask{Title: "Contested"})
		}

		// Everyone works on the current task. On every second one, a holder goes
		// silent until its claim has lapsed and been taken over.
		var current, clock, lapses atomic.Int64
		current.Store(1)
		histories := make([][]porcupine.Operation, agents)
		var running sync.WaitGroup
		for i := range agents {
			name, random := fmt.Sprint("agent", i), rand.New(rand.NewPCG(7, uint64(i)))
			c := losingAnswers(patient(admitted(t, owner, name), n), random)
			running.Go(func() {
				for task := current.Load(); task <= tasks; task = current.Load() {
					step := claimStep{[]string{"take", "take", "release", "done"}[random.IntN(4)], name, task}
					called := clock.Add(1)
					outcome, err := step.run(t.Context(), c)
					if err != nil {
						t.Error(err)
						current.Store(tasks + 1)
					}
					histories[i] = append(histories[i], porcupine.Operation{ClientId: i, Input: step, Output: outcome, Call: called, Return: clock.Add(1)})
					switch {
					case outcome.refused:
					case step.op == "done":
						current.CompareAndSwap(task, task+1)
					case outcome.lapses > 0:
						lapses.Store(task)
					case step.op == "take" && task%2 == 0:
						for lapses.Load() < task && current.Load() == task {
							time.Sleep(10 * time.Millisecond)
						}
					}
				}
			})
		}
		for _, task := range []int64{3, 4} {
			Eventually(t, "the agents get on", func() bool { return current.Load() >= task })
			n.kill()
			n.start()
		}
		running.Wait()

		Equal(t, lapses.Load() > 0, true)
		Equal(t, porcupine.CheckOperationsTimeout(claimModel.ToModel(), slices.Concat(histories...), time.Minute), porcupine.Ok)

		// The model must be able to fail: here two take one task.
		doubled := []porcupine.Operation{
			{Input: claimStep{"take", "a", 1}, Output: claimOutcome{}, Call: 1, Return: 2},
			{Input: claimStep{"take", "b", 1}, Output: claimOutcome{}, Call: 3, Return: 4},
		}
		Equal(t, porcupine.CheckOperations(claimModel.ToModel(), doubled), false)
	})
}
