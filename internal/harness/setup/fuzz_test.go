package setup

import (
	"bytes"
	"testing"

	"rota/internal/harness"
)

// editsHold checks that a file which a part can edit at all takes the edit once, and can be rid of it.
func editsHold(t *testing.T, p part, content []byte) {
	edit := func(step func([]byte, *Change) ([]byte, error), content []byte) ([]byte, Change) {
		var notes Change
		edited, err := step(content, &notes)
		if err != nil {
			t.Fatalf("%q: %v", content, err)
		}
		return edited, notes
	}
	if _, err := p.remove(content, &Change{}); err != nil {
		return
	}
	added, err := p.add(content, &Change{})
	if err != nil {
		return
	}
	if again, _ := edit(p.add, added); !bytes.Equal(again, added) {
		t.Fatalf("a second setup makes %q of %q", again, added)
	}
	removed, _ := edit(p.remove, added)
	if _, notes := edit(p.remove, removed); len(notes.Removed) > 0 {
		t.Fatalf("%q is left of %q", removed, added)
	}
}

func FuzzJSONConfiguration(f *testing.F) {
	for _, seed := range []string{
		"", "{ // mine\r\n\t\"hooks\": {\"Stop\": [{\"hooks\": [{\"command\": \"x\"}, /* old */ {\"command\": \"rota hook claude\"} ,]}]}\r\n}",
		`{"mcpServers":{"a":1 /*b*/ ,"rota":{"command":"/bin/rota"}} ,"hooks":{}}`,
	} {
		f.Add([]byte(seed))
	}
	target := Target{Program: "rota"}
	p := jsonPart{hooks: target.hooks(harness.Claude{}), server: new(target.server())}
	f.Fuzz(func(t *testing.T, content []byte) { editsHold(t, p, content) })
}

func FuzzTOMLConfiguration(f *testing.F) {
	for _, seed := range []string{
		"", "model = \"m\" # mine\r\n[mcp_servers.other]\r\ncommand = 'x'", "[mcp_servers.\"rota\"]\ncommand = '''/bin/rota'''\nargs = [\n\"mcp\",\n]\n[mcp_servers.rota.tools]\n[x]",
		"mcp_servers.rota.command = \"/bin/rota\"\n", "[mcp_servers]\nrota = { command = \"rota\" }\n",
		"[MCP_servers.rota]\ncommand = \"rota\"\n", "[mcp_servers.rota]\nCOMMAND = \"/bin/rota\"\n", "[mcp_servers.rota.env]\na = 1\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) { editsHold(t, tomlPart{Target{Program: "rota"}.server()}, content) })
}
