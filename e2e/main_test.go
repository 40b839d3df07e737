// Package e2e tests the built binary, as users run it.
package e2e

import (
	"testing"

	"rota/internal/rotatest"
)

func TestMain(m *testing.M) { rotatest.Main(m) }
