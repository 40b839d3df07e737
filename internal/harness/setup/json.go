package setup

import (
	"errors"
	"fmt"
	"slices"
)

// jsonPart is rota's hooks, its MCP server, or both. They have one shape in every client.
type jsonPart struct {
	hooks  []hook
	server *server
}

var errForeignServer = errors.New("it has another MCP server named rota; rename or remove that, and run the command again")

func (p jsonPart) add(content []byte, notes *Change) ([]byte, error) {
	root, err := parseJSON(content)
	if err != nil {
		return nil, err
	}
	if p.hooks != nil {
		if err := addHooks(root, p.hooks, notes); err != nil {
			return nil, err
		}
	}
	if p.server != nil {
		if err := addServer(root, *p.server, notes); err != nil {
			return nil, err
		}
	}
	return root.Pack(), nil
}

func (p jsonPart) remove(content []byte, notes *Change) ([]byte, error) {
	root, err := parseJSON(content)
	if err != nil {
		return nil, err
	}
	root.deleteFunc(func(section entry) bool {
		switch {
		case section.name == "hooks" && p.hooks != nil:
			return section.deleteFunc(func(event entry) bool { return removeHooks(event, notes) })
		case section.name == "mcpServers" && p.server != nil:
			return section.deleteFunc(func(e entry) bool {
				ours := e.name == "rota" && isRota(e.text("command"))
				if ours {
					notes.Removed = append(notes.Removed, "MCP server rota")
				}
				return ours
			})
		}
		return false
	})
	return root.Pack(), nil
}

// addHooks updates a hook where it stands, because Codex ties each approval, the user's own too, to a position.
func addHooks(root node, hooks []hook, notes *Change) error {
	events, err := root.container("hooks", "{}")
	if err != nil {
		return err
	}
	placed := map[string]int{}
	for _, h := range hooks {
		groups, err := events.container(h.event, "[]")
		if err != nil {
			return err
		}
		present, index := rotaHandlers(groups), placed[h.event]
		placed[h.event]++
		switch {
		case index >= len(present):
			groups.append("", map[string][]handler{"hooks": {h.handler}})
		case present[index].equals(h.handler):
			continue
		default:
			notes.Removed = append(notes.Removed, describeHook(h.event, present[index].text("command")))
			present[index].set(h.handler)
		}
		notes.Added = append(notes.Added, describeHook(h.event, h.Command))
	}
	return nil
}

func rotaHandlers(groups node) []node {
	var found []node
	for _, group := range groups.entries() {
		if handlers, ok := group.member("hooks"); ok {
			for _, h := range handlers.entries() {
				if isRotaHook(h.text("command")) {
					found = append(found, h.node)
				}
			}
		}
	}
	return found
}

func removeHooks(event entry, notes *Change) (emptied bool) {
	return event.deleteFunc(func(group entry) bool {
		handlers, ok := group.member("hooks")
		return ok && handlers.deleteFunc(func(h entry) bool {
			command := h.text("command")
			if isRotaHook(command) {
				notes.Removed = slices.Insert(notes.Removed, 0, describeHook(event.name, command))
			}
			return isRotaHook(command)
		})
	})
}

// addServer leaves an entry that is there as the user has tuned it, and only follows the program if that has moved.
func addServer(root node, s server, notes *Change) error {
	servers, err := root.container("mcpServers", "{}")
	if err != nil {
		return err
	}
	present, found := servers.member("rota")
	switch {
	case !found:
		servers.append("rota", s)
	case present.text("command") == s.Command:
		return nil
	case isRota(present.text("command")):
		command, _ := present.member("command")
		command.set(s.Command)
	default:
		return errForeignServer
	}
	notes.Added = append(notes.Added, s.describe())
	return nil
}

func describeHook(event, command string) string { return fmt.Sprintf("hook %s: %s", event, command) }

func (s server) describe() string { return "MCP server rota: " + s.Command + " mcp" }
