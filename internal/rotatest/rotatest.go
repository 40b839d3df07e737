// Package rotatest runs real rota servers for tests, on both databases.
package rotatest

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"rota/api"
)

// Skip skips a test for want of a program, unless ROTA_TEST_NO_SKIP forbids that.
func Skip(t testing.TB, format string, args ...any) {
	t.Helper()
	if os.Getenv("ROTA_TEST_NO_SKIP") != "" {
		t.Fatalf("may not skip: "+format, args...)
	}
	t.Skipf(format, args...)
}

// Tool returns a path in the cache that .ci/run installs into, or skips the test.
func Tool(t testing.TB, path string) string {
	t.Helper()
	cache := os.Getenv("ROTA_CI_CACHE")
	if cache == "" {
		cache = filepath.Join(os.Getenv("HOME"), ".cache", "rota-ci")
	}
	path = filepath.Join(cache, path)
	if _, err := os.Stat(path); err != nil {
		Skip(t, "%s is not installed; .ci/run installs it", path)
	}
	return path
}

// SharedData returns the path of a data file that is kept beside the checkout,
// in shared/data. It is not the project's to ship, so without it the test skips.
func SharedData(t testing.TB, name string) string {
	t.Helper()
	dir, err := os.Getwd()
	Must(t, err)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	path := filepath.Join(dir, "..", "shared", "data", name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("%s is not beside the checkout", name)
	}
	return path
}

// EachDatabase runs test once with "sqlite" and once with a new PostgreSQL URL.
func EachDatabase(t *testing.T, test func(t *testing.T, db string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) { t.Parallel(); test(t, "sqlite") })
	t.Run("postgres", func(t *testing.T) { t.Parallel(); test(t, Postgres(t)) })
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal ends the test unless got is want. An empty list equals none.
func Equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

// IsRefusal ends the test unless err is a refusal with the code and a fix.
func IsRefusal(t testing.TB, err error, code api.Code) *api.Error {
	t.Helper()
	refusal, ok := errors.AsType[*api.Error](err)
	if !ok || refusal.Code != code || refusal.Fix == "" {
		t.Fatalf("want %s with a fix, got %v", code, err)
	}
	return refusal
}

// Eventually polls for something that gives no signal, such as another process's state.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}
