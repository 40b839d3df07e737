package setup

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// tomlPart is rota's MCP server in Codex's config.toml.
type tomlPart struct{ server }

// Codex starts a server with almost no environment. These are names, never values.
const tomlTable = `[mcp_servers.rota]
command = %s
args = ["mcp"]
env_vars = ["ROTA_HOME", "ROTA_URL", "ROTA_TOKEN", "ROTA_AS", "ROTA_SPACE", "XDG_DATA_HOME"]
`

// codexConfig is what setup reads of config.toml.
type codexConfig struct {
	Servers map[string]struct {
		Command string `toml:"command"`
	} `toml:"mcp_servers"`
	Hooks struct {
		State map[string]struct {
			TrustedHash string `toml:"trusted_hash"`
		} `toml:"state"`
	} `toml:"hooks"`
}

func parseCodexConfig(content []byte) (codexConfig, error) {
	var config codexConfig
	err := toml.Unmarshal(content, &config)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	if err != nil {
		return config, fmt.Errorf("it is not valid TOML: %w", err)
	}
	return config, nil
}

func (p tomlPart) add(content []byte, notes *Change) ([]byte, error) {
	config, err := parseCodexConfig(content)
	if err != nil {
		return nil, err
	}
	newline, command := newlineOf(content), compact(p.Command)
	table := strings.ReplaceAll(fmt.Sprintf(tomlTable, command), "\n", newline)
	var edited []byte
	switch present, found := config.Servers["rota"]; {
	case !found && len(content) == 0:
		edited = []byte(table)
	case !found:
		edited = slices.Concat(content, []byte(newline+table))
	case present.Command == p.Command:
		return content, nil
	case isRota(present.Command):
		for _, line := range rotaLines(content) {
			if line.key == "mcp_servers.rota.command" {
				edited = slices.Concat(content[:line.value.Offset], command, content[line.value.Offset+line.value.Length:])
			}
		}
	default:
		return nil, errForeignServer
	}
	if config, err := parseCodexConfig(edited); err != nil || config.Servers["rota"].Command != p.Command {
		return nil, errInlineServers
	}
	notes.Added = append(notes.Added, p.describe())
	return edited, nil
}

var errInlineServers = errors.New("its mcp_servers is an inline table; write each server as [mcp_servers.NAME], and run the command again")

func (tomlPart) remove(content []byte, notes *Change) ([]byte, error) {
	config, err := parseCodexConfig(content)
	if err != nil || !isRota(config.Servers["rota"].Command) {
		return content, err
	}
	lines := rotaLines(content)
	if len(lines) == 0 {
		return nil, errInlineServers
	}
	edited, blank := slices.Clone(content), []byte(newlineOf(content))
	for _, line := range slices.Backward(lines) {
		if line.header && bytes.HasSuffix(edited[:line.start], append([]byte("\n"), blank...)) {
			line.start -= len(blank)
		}
		edited = slices.Delete(edited, line.start, line.end)
	}
	notes.Removed = append(notes.Removed, "MCP server rota")
	return edited, nil
}

// A tomlLine is a table's header or a key with its value, as whole lines of the file.
type tomlLine struct {
	key        string // in full, with dots
	header     bool
	start, end int
	value      unstable.Range
}

// rotaLines finds all that belongs to rota's server in a valid file, with any tables that Codex added under it.
func rotaLines(content []byte) []tomlLine {
	var parser unstable.Parser
	var table []string
	var lines []tomlLine
	for parser.Reset(content); parser.NextExpression(); {
		expression := parser.Expression()
		line, extent, path := tomlLine{header: expression.Kind != unstable.KeyValue}, expression.Raw, slices.Clone(table)
		if line.header {
			path = nil
		} else {
			line.value = expression.Value().Raw
		}
		for key := expression.Key(); key.Next(); {
			path = append(path, string(key.Node().Data))
			if line.header {
				table, extent = path, key.Node().Raw
			}
		}
		if len(path) < 2 || path[0] != "mcp_servers" || path[1] != "rota" {
			continue
		}
		line.key = strings.Join(path, ".")
		line.start, line.end = bytes.LastIndexByte(content[:extent.Offset], '\n')+1, len(content)
		last := int(extent.Offset + extent.Length)
		if i := bytes.IndexByte(content[last:], '\n'); i >= 0 {
			line.end = last + i + 1
		}
		lines = append(lines, line)
	}
	return lines
}
