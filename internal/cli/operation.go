package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/internal/bridge"
	"rota/internal/input"
)

// addOperations adds a command for each operation, and for its verb. A command
// of the same name from another file takes the place of either.
func (a *app) addOperations(root *cobra.Command, wanted func(string) bool) {
	child := func(parent *cobra.Command, name string) *cobra.Command {
		if i := slices.IndexFunc(parent.Commands(), func(c *cobra.Command) bool { return c.Name() == name }); i >= 0 {
			return parent.Commands()[i]
		}
		return nil
	}
	ops := api.Operations()
	for _, op := range ops {
		name := op.Verb
		if !strings.Contains(op.Name, ".") {
			name = op.Name
		}
		if name != "" && wanted(name) && child(root, name) == nil {
			cmd := a.operation(op, name, "rota "+name)
			cmd.GroupID = groupEveryday
			root.AddCommand(cmd)
		}
	}
	for _, op := range ops {
		subject, name, dotted := strings.Cut(op.Name, ".")
		if !dotted || !wanted(subject) {
			continue
		}
		group := child(root, subject)
		if group == nil {
			group = &cobra.Command{Use: subject, GroupID: groupRest, Long: "The " + subject + " operations."}
			asGroup(group)
			root.AddCommand(group)
		}
		if group.GroupID == groupRest {
			group.Short = strings.TrimPrefix(group.Short+", "+name, ", ")
		}
		if child(group, name) == nil {
			group.AddCommand(a.operation(op, name, "rota "+subject+" "+name))
		}
	}
}

// operation builds the command that runs op with its flags and arguments.
func (a *app) operation(op *api.Spec, name, path string) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: strings.TrimSuffix(op.Summary, ".")}
	cmd.Example = strings.TrimRight("  "+path+" "+op.Example, " ")
	addArgs(cmd, op)
	values := a.addFlags(cmd, op)
	var out string
	if contents[op] != nil {
		cmd.Flags().StringVar(&out, "out", "", "write the exact content to this file")
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		given, err := values(args)
		if err != nil {
			return err
		}
		call, err := bridge.Prepare(op, given, input.Typed)
		if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.Code == api.Invalid && op.Example != "" && !cmd.Flags().Changed("file") {
			refusal.Fix += " For example: " + strings.TrimSpace(cmd.Example)
		}
		switch {
		case err != nil:
			return err
		case !cmd.Flags().Changed("out"):
			return a.run(cmd.Context(), call)
		case given["budget"] != nil || given["detail"] != nil:
			return usage(cmd, "--out writes the whole text, so it goes with neither --budget nor --detail")
		}
		return a.saveContent(cmd.Context(), call, out)
	}
	return cmd
}

// call runs an operation and prints its answer.
func (a *app) call(ctx context.Context, op *api.Spec, values input.Values, mode input.Mode) error {
	call, err := bridge.Prepare(op, values, mode)
	if err != nil {
		return err
	}
	return a.run(ctx, call)
}

// run is call for input that is ready.
func (a *app) run(ctx context.Context, call bridge.Call) error {
	b, err := a.open(ctx)
	if err != nil {
		return err
	}
	if b.AtTerminal && (reserved(call) || touchesApproval(ctx, b, call)) {
		if err := a.confirm(describeAct(ctx, b, call)); err != nil {
			return err
		}
	}
	style := a.text(a.stdout).Style
	switch {
	case a.json:
		call.Shown = api.ShownAsJSON
	case style.Terminal:
	case style.As != "":
		call.Shown = api.ShownWithMyName
	default:
		call.Shown = api.ShownAsText
	}
	stop := a.showProgress(call.Op)
	reply, err := b.Do(ctx, call)
	stop()
	if err != nil {
		return err
	}
	if a.json {
		_, err = a.stdout.Write(append(reply.Output, '\n'))
		b.Shown(ctx, len(reply.Output)+1-reply.Counted)
		return err
	}
	text, err := b.Text(ctx, call.Op, reply, style)
	if err == nil {
		var shown int
		shown, err = io.WriteString(a.stdout, text.String())
		b.Shown(ctx, shown-reply.Counted) // what the checkout added
	}
	return err
}

func init() {
	commands["call"] = func(a *app) *cobra.Command {
		return &cobra.Command{
			Use: "call OPERATION", GroupID: groupRest, Short: "Run an operation on JSON from standard input, and print JSON",
			Example: `  echo '{"task": 12}' | rota call task.get`, Args: takes(1, 1),
			ValidArgsFunction: func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
				for _, op := range api.Operations() {
					names = append(names, op.Name)
				}
				return names, cobra.ShellCompDirectiveNoFileComp
			},
			RunE: func(cmd *cobra.Command, args []string) error {
				a.json = true
				op, err := input.Operation(args[0])
				if err != nil {
					return err
				}
				values := input.Values{}
				if !isTerminal(a.stdin) {
					if values, err = a.readInput(op, "-"); err != nil {
						return err
					}
				}
				return a.call(cmd.Context(), op, values, input.Strict)
			},
		}
	}
}
