package guide

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"rota/api"
	"rota/internal/render"
)

func allWords() string { return fmt.Sprint(SkillDescription, routine, topics()) }

func TestTheWordsChangeOnlyWithTheirVersion(t *testing.T) {
	const want = "2 767d3324"
	if got := fmt.Sprintf("%d %.4x", Version, sha256.Sum256([]byte(allWords()))); got != want {
		t.Errorf("the words are %s, not %s: raise Version with any change, and record it here", got, want)
	}
}

func TestTheWordsNameOnlyRealOperations(t *testing.T) {
	for i, name := range strings.Split(allWords(), "`") {
		if i%2 == 1 && !strings.HasPrefix(name, "rota ") && api.Find(name) == nil {
			t.Errorf("there is no operation %s", name)
		}
	}
}

func TestTheLoopFitsWhatCodexShowsFirst(t *testing.T) {
	if first := Routine(render.Style{MCP: true})[:250]; !strings.Contains(first, "Repeat until stop") {
		t.Errorf("the first 250 bytes are:\n%s", first)
	}
}
