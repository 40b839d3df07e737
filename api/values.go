package api

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Duration travels as a string such as "90s", "4h" or "2d".
type Duration time.Duration

// Day is the unit "d".
const Day = Duration(24 * time.Hour)

// ParseDuration reads Go's duration syntax, with leading days allowed.
func ParseDuration(s string) (Duration, error) {
	bad := fmt.Errorf("%.40q is not a duration such as 90s, 4h or 2d", s)
	var total Duration
	if days, rest, ok := strings.Cut(s, "d"); ok {
		n, err := strconv.ParseUint(days, 10, 15)
		if err != nil {
			return 0, bad
		}
		if total, s = Duration(n)*Day, rest; s == "" {
			return total, nil
		}
	}
	d, err := time.ParseDuration(s)
	if total += Duration(d); err != nil || d < 0 || total < 0 {
		return 0, bad
	}
	return total, nil
}

// Std converts to the standard library's type.
func (d Duration) Std() time.Duration { return time.Duration(d) }

func (d Duration) String() string {
	if d > Day && d%Day == 0 {
		return strconv.FormatInt(int64(d/Day), 10) + "d"
	}
	s := d.Std().String()
	if strings.HasSuffix(s, "m0s") {
		s = strings.TrimSuffix(s, "0s")
	}
	if strings.HasSuffix(s, "h0m") {
		s = strings.TrimSuffix(s, "0m")
	}
	return s
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration(string(text))
	return err
}

// OrNull is a string that travels as null when it is empty.
type OrNull string

// MarshalJSON implements json.Marshaler.
func (s OrNull) MarshalJSON() ([]byte, error) {
	if s == "" {
		return []byte("null"), nil
	}
	return json.Marshal(string(s))
}

// Byline says who wrote some text.
type Byline struct {
	Author     string       `json:"author,omitzero"`
	AuthorKind IdentityKind `json:"author_kind,omitzero"`
}

// Quote is a member's text with its author.
type Quote struct {
	Byline
	Text string `json:"text"`
}

// Cursor marks a place in a list. Its content is not part of the contract.
type Cursor string

// Page selects part of a list.
type Page struct {
	After Cursor `json:"after,omitzero" doc:"the cursor of the previous page"`
	Limit int    `json:"limit,omitzero" is:"min=1,max=200" doc:"items a page; default 50"`
}

// Size is the page's limit, or the default.
func (p Page) Size() int {
	if p.Limit == 0 {
		return 50
	}
	return p.Limit
}

// List is one page. Every page with items has a cursor, which also finds items
// that are added later.
type List[T any] struct {
	Items       []T    `json:"items"`
	Total       int64  `json:"total"`
	TotalCapped bool   `json:"total_capped,omitzero"` // there are at least Total
	Cursor      OrNull `json:"cursor"`
	More        bool   `json:"more"`
}

// The levels of detail.
const (
	Headlines = "headlines"
	Full      = "full"
)

// BytesPerToken converts a budget to bytes.
const BytesPerToken = 3

// Reading bounds the text that a read returns.
type Reading struct {
	Budget int    `json:"budget,omitzero" is:"min=1" doc:"most tokens of text to return, at 3 bytes each"`
	Detail string `json:"detail,omitzero" is:"enum=headlines|full" doc:"headlines leaves bodies out"`
}
