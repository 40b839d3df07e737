package api

import (
	"errors"
	"fmt"
	"slices"
)

// Code names a kind of refusal.
type Code string

// CodeInfo documents a Code.
type CodeInfo struct {
	Code    Code
	Status  int // HTTP status
	Meaning string
}

var codes = make([]CodeInfo, 0, 48)

func code(c Code, status int, meaning string) Code {
	codes = append(codes, CodeInfo{c, status, meaning})
	return c
}

// Codes that any operation can answer.
var (
	Invalid             = code("INVALID", 400, "The input is malformed.")
	Unauthenticated     = code("UNAUTHENTICATED", 401, "The token is missing, unknown or revoked.")
	Denied              = code("DENIED", 403, "The caller's role or token does not allow this.")
	HumanOnly           = code("HUMAN_ONLY", 403, "Only a person may do this.")
	NameRequired        = code("NAME_REQUIRED", 403, "An unnamed writer cannot do this.")
	NotFound            = code("NOT_FOUND", 404, "It does not exist, or the caller may not see it.")
	Exists              = code("EXISTS", 409, "The name is taken.")
	IdempotencyConflict = code("IDEMPOTENCY_CONFLICT", 409, "The key was used with other input.")
	TooLarge            = code("TOO_LARGE", 413, "A size limit was passed.")
	RateLimited         = code("RATE_LIMITED", 429, "Too many writes; retry shortly.")
	Internal            = code("INTERNAL", 500, "A fault in rota; the server's log has the cause.")
	Unavailable         = code("UNAVAILABLE", 503, "The server or its database cannot be reached or is busy; retry with the same idempotency key.")
	StorageFull         = code("STORAGE_FULL", 507, "The server's disk is full; nothing was written.")
)

// Codes that the CLI and the MCP bridge give by themselves.
var (
	Blocked     = code("BLOCKED", 503, "A sandbox or a file permission keeps the command from the local server.")
	StartFailed = code("START_FAILED", 503, "The local server could not be started.")
)

// Codes lists every code.
func Codes() []CodeInfo { return slices.Clone(codes) }

// Status is the HTTP status that goes with the code.
func (c Code) Status() int {
	for _, info := range codes {
		if info.Code == c {
			return info.Status
		}
	}
	return 500
}

// Error is a refusal. A refused write has changed nothing.
//
// Message and Fix are rota's own words. Members' text goes in Details["quote"]
// as a Quote, so that it can be fenced.
type Error struct {
	Code    Code           `json:"code"`
	Message string         `json:"message"`
	Fix     string         `json:"fix"`
	Details map[string]any `json:"details"`
}

// ErrorOut is how an Error travels.
type ErrorOut struct {
	Error *Error `json:"error"`
}

// Errorf starts a refusal.
func Errorf(c Code, format string, args ...any) *Error {
	return &Error{Code: c, Message: fmt.Sprintf(format, args...), Details: map[string]any{}}
}

// WithFix says what to do next. An operation's name in backticks is shown in
// the form that each interface calls it by.
func (e *Error) WithFix(format string, args ...any) *Error {
	e.Fix = fmt.Sprintf(format, args...)
	return e
}

// With adds a detail for programs.
func (e *Error) With(key string, value any) *Error {
	e.Details[key] = value
	return e
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// CodeOf returns the code of a refusal, or "" for nil and other errors.
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return ""
}
