package api

import "time"

// Presence is what a member is doing, as far as rota has seen.
type Presence string

// The kinds of presence.
const (
	Working Presence = "working"
	Waiting Presence = "waiting" // a waiter runs for it
	Idle    Presence = "idle"
	Gone    Presence = "gone"
)

// Reach says how and when mail can get to a member.
type Reach string

// The ways that mail can get to a member, or why it does not.
const (
	ReachNow      Reach = "now"       // it is woken
	ReachRun      Reach = "run"       // its runner starts a run
	ReachNextStep Reach = "next_step" // at its running turn's next safe boundary
	ReachTurnEnd  Reach = "turn_end"
	ReachNextTurn Reach = "next_turn" // it cannot be woken
	ReachNextCall Reach = "next_call" // by the mail line of any answer
	ReachOnReturn Reach = "on_return" // it is gone
	ReachPaused   Reach = "paused"    // the space is
	ReachNoBudget Reach = "no_budget" // its wake budget has run out
)

// Availability is a member's presence and what follows for its mail.
type Availability struct {
	Presence   Presence  `json:"presence"`
	SeenAt     time.Time `json:"seen_at,omitzero"` // its last sign of life
	Reach      Reach     `json:"reach"`
	WaiterDied bool      `json:"waiter_died,omitzero"`
}

// The kinds of waiter that stand by for a session or a runner. They run during
// its turns too, so they do not make a working member a waiting one.
const (
	WaiterSession = "session"
	WaiterRunner  = "runner"
)

// PauseOut says whether a space's wakes and runs are stopped.
type PauseOut struct {
	Paused bool `json:"paused"`
}

// Operations that stop and start all wakes.
var (
	SpacePause = declare[None, PauseOut](Spec{
		Name: "space.pause", Summary: "Stop all wakes and runs. Mail is still stored.", Write: true, Role: Coordinator,
	})
	SpaceResume = declare[None, PauseOut](Spec{
		Name: "space.resume", Summary: "Let wakes and runs go on after a pause.", Write: true, Role: Coordinator, Who: People,
	})
)
