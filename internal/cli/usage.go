package cli

import (
	"cmp"
	"errors"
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

func flagError(cmd *cobra.Command, err error) error {
	refusal := usage(cmd, "%v", err)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if nearest := suggest.Nearest(unknown.GetSpecifiedName(), names); nearest != "" {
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
			var names []string
			for _, sub := range cmd.Commands() {
				names = append(names, sub.Name())
			}
			if nearest := suggest.Nearest(args[0], names); nearest != "" {
				refusal.Message += "; did you mean " + nearest + "?"
			}
			return refusal
		case len(args) > most:
			return usage(cmd, "the argument %.40q is one too many", args[most]).
				WithFix("Quote text that holds spaces, and give the rest as flags: %s", strings.TrimSpace(cmp.Or(cmd.Example, cmd.UseLine())))
		}
		return nil
	}
}

// asGroup makes a command that only holds others show its help, and refuse a
// mistyped one.
func asGroup(cmd *cobra.Command) {
	cmd.Args = takes(0, 0)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
}
