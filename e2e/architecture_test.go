package e2e

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	. "rota/internal/rotatest"
)

// layers go from the bottom up. A package may import its own layer and lower ones.
var layers = [][]string{
	{"api"},
	{"client"},
	{"suggest", "version", "store"},
	{"input"},
	{"core"},
	{"importer"},
	{"service"},
	{"render", "guide"},
	{"dispatch", "export"},
	{"checkout", "local", "harness", "bridge"},
	{"httpapi", "mcpserver", "web", "webhook", "hook"},
	{"server"},
	{"demo", "drill", "runner", "trial", "reference"},
	{"cli"},
	{"cmd", "rotatest", "e2e"},
}

// thin are the callers' side and the interfaces, which reach rules only through operations.
var thin = []string{"client", "input", "render", "guide", "checkout", "local", "harness", "bridge", "httpapi", "mcpserver", "hook", "runner"}

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "rota/...").Output()
	Must(t, err)
	folder := func(path string) string {
		name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(path, "rota/"), "internal/"), "/")
		return name
	}
	layerOf := func(name string) int {
		return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, name) })
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from := folder(paths[0])
		if layerOf(from) < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, path := range paths[1:] {
			own, to := strings.HasPrefix(path, "rota/"), folder(path)
			switch {
			case !own && strings.Contains(to, ".") && (from == "api" || from == "client"),
				own && layerOf(to) > layerOf(from),
				own && slices.Contains(thin, from) && (to == "store" || to == "core" || to == "service"):
				t.Errorf("%s may not import %s", paths[0], path)
			}
		}
	}
}
