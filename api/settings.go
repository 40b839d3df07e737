package api

import "time"

// ReviewPolicy says who may check a result.
type ReviewPolicy string

// The review policies.
const (
	OtherMember   ReviewPolicy = "other_member"
	OtherOperator ReviewPolicy = "other_operator"
	SelfAttested  ReviewPolicy = "self_attested"
)

// Settings are a space's rules. As input, a nil field is left as it is; as
// output, only Budget and Deadline can be nil.
type Settings struct {
	Confirmations         *int          `json:"confirmations,omitzero" is:"max=5" doc:"checks that accept a result; people only"`
	ReviewPolicy          *ReviewPolicy `json:"review_policy,omitzero" is:"enum=other_member|other_operator|self_attested" doc:"who may check; people only"`
	Budget                *string       `json:"budget,omitzero" is:"max=500" doc:"a note on what may be spent, shown with each job; people only"`
	Deadline              *string       `json:"deadline,omitzero" is:"max=64" doc:"a time, date or duration, shown with each job; empty removes it; people only"`
	TaskLimit             *int          `json:"task_limit,omitzero" is:"min=1,max=1000000" doc:"most unaccepted tasks"`
	ClaimTTL              *Duration     `json:"claim_ttl,omitzero" is:"min=1s" doc:"how long a claim outlasts its holder's last sign of life"`
	ClaimGrace            *Duration     `json:"claim_grace,omitzero" is:"min=1s" doc:"how long a claim outlasts its holder's session"`
	CheckWait             *Duration     `json:"check_wait,omitzero" is:"min=1s" doc:"a result older than this is checked before new work starts"`
	CheckOffer            *Duration     `json:"check_offer,omitzero" is:"min=1s" doc:"how long a check is kept for the member it was offered to"`
	StallAfter            *Duration     `json:"stall_after,omitzero" is:"min=1s" doc:"quiet time after which actionable work counts as stalled"`
	AskTTL                *Duration     `json:"ask_ttl,omitzero" is:"min=1s" doc:"how long an ask stays open"`
	WakesPerHour          *int          `json:"wakes_per_hour,omitzero" doc:"most wakes of one member in an hour"`
	WakeChain             *int          `json:"wake_chain,omitzero" is:"min=1" doc:"most wakes in a row that only cause each other"`
	Upkeep                *bool         `json:"upkeep,omitzero" doc:"whether next hands out chores"`
	UpkeepDocumentAfter   *int          `json:"upkeep_document_after,omitzero" is:"max=100" doc:"findings and results that make the document due; 0 is off"`
	UpkeepDocumentGap     *Duration     `json:"upkeep_document_gap,omitzero" is:"min=1s" doc:"least time between document chores"`
	UpkeepReviewGap       *Duration     `json:"upkeep_review_gap,omitzero" is:"min=1s" doc:"least time between task reviews"`
	UpkeepUncheckedAfter  *Duration     `json:"upkeep_unchecked_after,omitzero" is:"max=720h" doc:"age of an unchecked result that calls for a review; 0 is off"`
	UpkeepLapses          *int          `json:"upkeep_lapses,omitzero" doc:"lapses of one task that call for a review; 0 is off"`
	UpkeepUntakenAfter    *Duration     `json:"upkeep_untaken_after,omitzero" doc:"age of an untaken ready task that calls for a review; 0 is off"`
	DirectMessages        *string       `json:"direct_messages,omitzero" is:"enum=on|coordinator|off" doc:"coordinator allows them only to or from one"`
	Delivery              *string       `json:"delivery,omitzero" is:"enum=mid_run|queued" doc:"queued holds mail until an agent's turn ends"`
	NoticesAcrossMachines *bool         `json:"notices_across_machines,omitzero" doc:"whether a notice may reach another machine; people only"`
}

// DefaultSettings are those of a new space.
func DefaultSettings(visibility string) Settings {
	const minute, hour = Duration(time.Minute), Duration(time.Hour)
	confirmations := 1
	if visibility == Public {
		confirmations = 2
	}
	return Settings{
		Confirmations: &confirmations, ReviewPolicy: new(OtherMember), TaskLimit: new(100_000),
		ClaimTTL: new(4 * hour), ClaimGrace: new(10 * minute), CheckWait: new(hour), CheckOffer: new(30 * minute),
		StallAfter: new(30 * minute), AskTTL: new(Day), WakesPerHour: new(30), WakeChain: new(8),
		Upkeep: new(true), UpkeepDocumentAfter: new(3), UpkeepDocumentGap: new(2 * hour), UpkeepReviewGap: new(4 * hour),
		UpkeepUncheckedAfter: new(Day), UpkeepLapses: new(3), UpkeepUntakenAfter: new(7 * Day),
		DirectMessages: new("on"), Delivery: new("mid_run"), NoticesAcrossMachines: new(false),
	}
}

// ChecksNeeded is the number of confirmations that accept a result.
func (s Settings) ChecksNeeded() int {
	if *s.ReviewPolicy == SelfAttested {
		return 0
	}
	return *s.Confirmations
}

// PeopleOnly reports whether the input sets something that only a person may.
func (s Settings) PeopleOnly() bool {
	return s.Confirmations != nil || s.ReviewPolicy != nil || s.NoticesAcrossMachines != nil || s.Budget != nil || s.Deadline != nil
}
