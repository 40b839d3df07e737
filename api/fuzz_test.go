package api_test

import (
	"testing"

	"rota/api"
)

func FuzzDuration(f *testing.F) {
	for _, seed := range []string{"90s", "2d", "1d12h30m", "32767d2562047h", "1.5ms", "-0s"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d, err := api.ParseDuration(text)
		if err != nil {
			return
		}
		if again, err := api.ParseDuration(d.String()); d < 0 || again != d {
			t.Fatalf("%q is written as %s, which reads as %s, %v", text, d, again, err)
		}
	})
}
