package cli

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rota/api"
	"rota/internal/suggest"
)

// usage is the refusal of a command line.
func usage(cmd *cobra.Command, format string, args ...any) *api.Error {
	return api.Errorf(api.Invalid, format, args...).WithFix("See %s --help.", cmd.CommandPath())
}

var flagSynonyms = map[string]string{"description": "body", "label": "tags", "labels": "tags", "deps": "after", "depends-on": "after"}

func flagError(cmd *cobra.Command, err error) error {
	refusal := usage(cmd, "%v", err)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		name := unknown.GetSpecifiedName()
		if nearest := suggest.Nearest(cmp.Or(flagSynonyms[name], name), names); nearest != "" {
			refusal.Message += "; did you mean --" + nearest + "?"
		}
	}
	return refusal
}

// takes accepts between least and most arguments.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usage(cmd, "an argument is missing from: %s", cmd.UseLine())
		case len(args) > most && cmd.HasSubCommands():
			refusal := usage(cmd, "%s has no command %.40q", cmd.CommandPath(), args[0])
			if meant := commandsMeant(cmd, args[0]); len(meant) > 0 {
				refusal.Message += "; did you mean " + strings.Join(meant, ", or ") + "?"
			}
			return refusal
		case len(args) > most:
			return usage(cmd, "the argument %.40q is one too many", args[most]).
				WithFix("Quote text that holds spaces, and give the rest as flags: %s", strings.TrimSpace(cmp.Or(cmd.Example, cmd.UseLine())))
		}
		return nil
	}
}

// synonyms gives rota's word for what other trackers call a command.
var synonyms = map[string]string{
	"show": "get", "view": "get", "ls": "list", "tasks": "list", "create": "add", "new": "add", "edit": "change", "update": "change",
	"close": "done", "finish": "done", "claim": "next", "take": "next", "ready": "next", "approve": "clear", "reply": "send", "comment": "send",
}

// commandsMeant guesses at a word that is no command of parent's: one further
// down, one known by another name, or a slip of the fingers.
func commandsMeant(parent *cobra.Command, word string) (meant []string) {
	if _, err := strconv.Atoi(strings.TrimPrefix(word, "#")); err == nil {
		word = "get"
	}
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		for _, sub := range cmd.Commands() {
			if sub.Name() == word || sub.Name() == synonyms[word] {
				meant = append(meant, sub.CommandPath())
			}
			visit(sub)
		}
	}
	visit(parent)
	// Most such words are about tasks, for which the shortest command will do.
	for _, prefix := range []string{"rota ", "rota task "} {
		for _, name := range []string{word, synonyms[word]} {
			if slices.Contains(meant, prefix+name) {
				return []string{prefix + name}
			}
		}
	}
	if len(meant) > 0 {
		return meant[:min(len(meant), 3)]
	}
	var names []string
	for _, sub := range parent.Commands() {
		names = append(names, sub.Name())
	}
	if nearest := suggest.Nearest(word, names); nearest != "" {
		return []string{nearest}
	}
	return nil
}

// asGroup makes a command that only holds others show its help, and refuse a
// mistyped one.
func asGroup(cmd *cobra.Command) {
	cmd.Args = takes(0, 0)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
}
