package manifest_test

import (
	"os"
	"path/filepath"
	"testing"

	"rota/api"
	. "rota/internal/rotatest"
	"rota/internal/trial/manifest"
)

func FuzzManifest(f *testing.F) {
	f.Add([]byte(sample))
	path := filepath.Join(f.TempDir(), "trial.toml")
	f.Fuzz(func(t *testing.T, source []byte) {
		Must(t, os.WriteFile(path, source, 0o600))
		if _, err := manifest.Parse(path); err != nil && api.CodeOf(err) == "" {
			t.Fatalf("not a refusal: %v", err)
		}
	})
}
