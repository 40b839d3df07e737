package e2e

import (
	"os"
	"testing"

	. "rota/internal/rotatest"
)

func TestTheDemoTouchesNothingOfTheUsers(t *testing.T) {
	t.Parallel()
	scratch := t.TempDir()
	s := NewShell(t, "sqlite").With("TMPDIR="+scratch, "ROTA_AS=someone", "ROTA_SPACE=theirs")
	Contains(t, s.Run("demo"), "scripted", "TASK_SELF_CHECK", "rejects", "TASK_CHANGED", "finished")

	left, err := os.ReadDir(scratch)
	Must(t, err)
	Equal(t, len(left), 0)
	_, err = os.Stat(string(s.Home))
	Equal(t, os.IsNotExist(err), true)
	Equal(t, s.Git("status", "--porcelain"), "")
}
