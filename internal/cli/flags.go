package cli

import (
	"encoding/base64"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/internal/input"
)

// fieldFlag collects what was typed for a field. Checking it is input's job.
type fieldFlag struct {
	field input.Field
	given []string
}

func (f *fieldFlag) String() string        { return "" }
func (f *fieldFlag) Set(text string) error { f.given = append(f.given, text); return nil }

func (f *fieldFlag) Type() string {
	switch {
	case f.field.Kind == input.Boolean:
		return "bool"
	case f.field.List:
		return string(f.field.Kind) + "..."
	}
	return string(f.field.Kind)
}

// completions offers a field's fixed values, and files only where it takes paths.
func completions(f input.Field) cobra.CompletionFunc {
	if f.Name == "paths" || f.Name == "files" {
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	}
	return cobra.FixedCompletions(f.Enum, cobra.ShellCompDirectiveNoFileComp)
}

// addArgs says which of op's fields a command also takes by position. A list in
// last place takes all that are left, and so do the words of a search.
func addArgs(cmd *cobra.Command, op *api.Spec) {
	all, most := input.Fields(op.In), len(op.Args)
	var fields []input.Field
	for i, name := range op.Args {
		f := all[slices.IndexFunc(all, func(f input.Field) bool { return f.Name == name })]
		word := strings.ToUpper(name)
		if i == len(op.Args)-1 && (f.List || op == api.Search.Spec) {
			word, most = word+"...", math.MaxInt
		}
		if !f.Required {
			word = "[" + word + "]"
		}
		fields, cmd.Use = append(fields, f), cmd.Use+" "+word
	}
	cmd.Args = takes(0, most)
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= most {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return completions(fields[min(len(args), len(fields)-1)])(cmd, args, typed)
	}
}

// addFlags gives a command a flag for each of op's fields. The function that it
// returns gathers flags, arguments and --file into the operation's input.
func (a *app) addFlags(cmd *cobra.Command, op *api.Spec) func(args []string) (input.Values, error) {
	flags := map[string]*fieldFlag{}
	var longText *input.Field
	for _, f := range slices.Concat(input.Fields(op.In), input.Envelope(op)) {
		if f.Name == "space" {
			continue // a global flag
		}
		flags[f.Name] = &fieldFlag{field: f}
		doc := f.Doc
		if f.Enum != nil {
			doc += " (" + strings.Join(f.Enum, ", ") + ")"
		}
		if f.Required {
			doc += " (required)"
		}
		flag := cmd.Flags().VarPF(flags[f.Name], strings.ReplaceAll(f.Name, "_", "-"), "", doc)
		if f.Kind == input.Boolean {
			flag.NoOptDefVal = "true"
		}
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, completions(f))
		if f.LongText {
			longText = &f
		}
	}
	var file string
	switch {
	case longText != nil:
		cmd.Flags().StringVar(&file, "file", "", "read "+longText.Name+" from this file, or - for standard input")
	case op.Large:
		cmd.Flags().StringVar(&file, "file", "", "read the input as JSON from this file, or - for standard input")
	}

	return func(args []string) (values input.Values, err error) {
		// An optional first argument gives way to a required second: the name in
		// "doc approve main 3", or the recipient in "send builder TEXT".
		names := op.Args
		if len(args) == 1 && len(names) > 1 {
			first, second := flags[names[0]], flags[names[1]]
			if filled := len(second.given) > 0 || second.field.LongText && file != ""; !first.field.Required && second.field.Required && !filled {
				names = names[1:]
			}
		}
		if op == api.Search.Spec && len(args) > 1 {
			args = []string{strings.Join(args, " ")}
		}
		for i, arg := range args {
			_ = flags[names[min(i, len(names)-1)]].Set(arg)
		}
		if longText != nil && file == "" && slices.Equal(flags[longText.Name].given, []string{"-"}) {
			file, flags[longText.Name].given = "-", nil
		}
		values = input.Values{}
		switch {
		case file == "" && cmd.Flags().Changed("file"):
			err = usage(cmd, "--file is empty")
		case file != "" && longText != nil:
			values[longText.Name], err = a.readField(op, *longText, file)
		case file != "":
			values, err = a.readInput(op, file)
		}
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Sorted(maps.Keys(flags)) {
			f := flags[name]
			if _, inFile := values[name]; len(f.given) > 1 && !f.field.List || len(f.given) > 0 && inFile {
				return nil, usage(cmd, "%s is given twice", name)
			}
			if len(f.given) > 0 {
				values[name] = input.OneOrMany(f.given)
			}
		}
		return values, nil
	}
}

// readField reads one field's value from a file.
func (a *app) readField(op *api.Spec, f input.Field, path string) (string, error) {
	content, err := a.readFile(op, path)
	switch {
	case err != nil:
		return "", err
	case f.Kind == input.Bytes:
		return base64.StdEncoding.EncodeToString(content), nil
	}
	return input.Text(content)
}

// readInput reads a whole input as JSON. A bare list is the operation's first field.
func (a *app) readInput(op *api.Spec, path string) (input.Values, error) {
	content, err := a.readFile(op, path)
	if err != nil {
		return nil, err
	}
	text, err := input.Text(content)
	if err != nil {
		return nil, err
	}
	if fields := input.Fields(op.In); len(fields) > 0 && fields[0].List && strings.HasPrefix(strings.TrimSpace(text), "[") {
		text = `{"` + fields[0].Name + `":` + text + `}`
	}
	return input.Parse([]byte(text))
}

func (a *app) readFile(op *api.Spec, path string) ([]byte, error) {
	unreadable := func(err error) error {
		return api.Errorf(api.Invalid, "%v", err).WithFix("Name a file that you can read, or - for standard input.")
	}
	r := a.stdin
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return nil, unreadable(err)
		}
		defer func() { _ = f.Close() }()
		r = f
	}
	content, err := io.ReadAll(io.LimitReader(r, int64(op.MaxBytes())+1))
	switch {
	case err != nil:
		return nil, unreadable(err)
	case len(content) > op.MaxBytes():
		return nil, input.RequestTooLarge(op)
	}
	return content, nil
}
