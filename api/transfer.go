package api

import (
	"reflect"
	"time"
)

// Corrupt refuses an export that fails its checks. Its details hold `fault`,
// and where they are known `record`, `line` and `event`.
var Corrupt = code("CORRUPT", 422, "An export is not as its server signed it.")

// Transfers carry a file of any size in place of a JSON object, so they are
// served over HTTP alone, with their input in the query string. They are
// authorized like operations.
var (
	SpaceExport = &Spec{
		Name: "space.export", Summary: "Write the whole space as signed JSON Lines.", Role: Admin, In: reflect.TypeFor[None](),
	}
	SpaceRestore = &Spec{
		Name: "space.restore", Summary: "Load an export as a new space.", Write: true, Who: ServerOwner,
		In: reflect.TypeFor[RestoreIn](), Out: reflect.TypeFor[RestoreOut](),
	}
	ServerBackup = &Spec{
		Name: "server.backup", Summary: "Copy the live SQLite store.", Who: ServerOwner, In: reflect.TypeFor[None](),
	}
)

// The media types of the files that transfers carry.
const (
	MediaExport = "application/jsonl"
	MediaBackup = "application/vnd.sqlite3"
)

// Transfers lists the transfers.
func Transfers() []*Spec { return []*Spec{ServerBackup, SpaceExport, SpaceRestore} }

// RestoreIn says how to load an export.
type RestoreIn struct {
	Name string   `json:"name,omitzero" is:"max=64" doc:"the new space's name; default the one that it had"`
	Key  string   `json:"key,omitzero" doc:"refuse the file unless this key signed it"`
	Same []string `json:"same,omitzero" is:"each=64,max=10000" doc:"a person in the file who is, with their agents, the one of that name here"`
}

// Verified describes an export that passed its checks.
type Verified struct {
	Space      string    `json:"space"`
	ExportedAt time.Time `json:"exported_at"`
	ExportedBy string    `json:"exported_by"`
	Records    int64     `json:"records"`
	Events     int64     `json:"events"`
	Root       string    `json:"root"`
	Key        string    `json:"key"`
}

// RestoreOut describes a restored space.
type RestoreOut struct {
	Space   Space      `json:"space"`
	From    Verified   `json:"from"`
	Created []Identity `json:"created"` // they have no token yet
}
