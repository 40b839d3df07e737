package api

import "time"

// PathReserved refuses a path that overlaps another member's reservation.
var PathReserved = code("PATH_RESERVED", 409, "Another member has reserved an overlapping path.")

// ReasonPathFreed tells whoever was refused a path that its reservation has ended.
const ReasonPathFreed Reason = "path_freed"

// Reservation keeps a path or glob for one member.
type Reservation struct {
	Path       string       `json:"path"`
	Holder     string       `json:"holder"`
	HolderKind IdentityKind `json:"holder_kind"`
	Task       int64        `json:"task,omitzero"` // the claim with which it ends or moves
	ExpiresAt  time.Time    `json:"expires_at"`    // unless its holder shows a sign of life
}

// Words is the path, as its holder's text.
func (r Reservation) Words() Quote { return Quote{Byline{r.Holder, r.HolderKind}, r.Path} }

// PathConflict is a file that another member has reserved.
type PathConflict struct {
	File string `json:"file"`
	Reservation
}

// Inputs and outputs of the operations on paths.
type (
	PathReserveIn struct {
		Paths []string `json:"paths" is:"required,each=512" doc:"paths or globs from the repository's root, such as src/** or go.mod"`
		Task  int64    `json:"task,omitzero" doc:"a task that you hold; the reservations end or move with its claim"`
	}
	PathReleaseIn struct {
		Paths  []string `json:"paths,omitzero" is:"each=512" doc:"as they were reserved; default all but a task's own paths"`
		Holder string   `json:"holder,omitzero" is:"max=64" doc:"another member, for its operator or an admin"`
	}
	PathCheckIn struct {
		Files []string `json:"files" is:"required,max=10000,each=4096" doc:"files from the repository's root"`
	}
	ReservationsOut struct {
		Reservations []Reservation `json:"reservations"`
	}
	PathCheckOut struct {
		Reserved []PathConflict `json:"reserved"`
	}
)

// Operations on paths.
var (
	PathReserve = declare[PathReserveIn, ReservationsOut](Spec{
		Name: "path.reserve", Summary: "Reserve paths or globs, so that others' edits to them are denied.",
		Write: true, Role: Writer, Who: Named, Args: []string{"paths"}, Example: "'src/parser/**' --task 12",
	})
	PathRelease = declare[PathReleaseIn, ReservationsOut](Spec{
		Name: "path.release", Summary: "End reservations, and tell whoever was refused them.",
		Write: true, Role: Writer, Args: []string{"paths"}, Example: "'src/parser/**'",
	})
	PathList = declare[Page, List[Reservation]](Spec{
		Name: "path.list", Summary: "List the reserved paths.", Role: Reader,
	})
	PathCheck = declare[PathCheckIn, PathCheckOut](Spec{
		Name: "path.check", Summary: "Find which files others have reserved. You are told when those come free.",
		Write: true, Role: Reader, Who: Members, Args: []string{"files"}, Example: "src/parser/lex.go",
	})
)
