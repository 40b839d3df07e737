package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/client"
	"rota/internal/export"
	"rota/internal/input"
	"rota/internal/local"
)

func init() {
	commands["export"] = (*app).exportCommand
	commands["verify"] = (*app).verifyCommand
	commands["restore"] = (*app).restoreCommand
	commands["backup"] = (*app).backupCommand
}

// transfer runs one of api.Transfers as whoever is calling.
func (a *app) transfer(ctx context.Context, op *api.Spec, fields url.Values, upload io.Reader, download io.Writer) error {
	b, err := a.open(ctx)
	if err != nil {
		return err
	}
	if b.AtTerminal && op.Write {
		if err := a.confirm(op.Name); err != nil {
			return err
		}
	}
	home, _ := local.FindHome() // opening found it
	signIn, err := home.SignIn(ctx, local.StartIfNeeded)
	if err != nil {
		return err
	}
	defer a.showProgress(op)()
	base, hc := home.HTTP(signIn)
	return client.Transfer(ctx, base, hc, api.Request{Credentials: b.Client.Credentials, Operation: op.Name, Space: b.Client.Space}, fields, upload, download)
}

func (a *app) exportCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use: "export [FILE]", GroupID: groupSetup, Short: "Write the whole space as signed JSON Lines, to FILE or standard output", Args: takes(0, 1),
		Example: "  rota export shop.jsonl\n  rota export | gzip > shop.jsonl.gz",
		RunE: func(cmd *cobra.Command, args []string) error {
			download := func(w io.Writer) error { return a.transfer(cmd.Context(), api.SpaceExport, nil, nil, w) }
			switch {
			case len(args) == 0 && isTerminal(a.stdout):
				return usage(cmd, "name a file, or redirect the output")
			case len(args) == 0 || args[0] == "-":
				return download(a.stdout)
			}
			return a.save(args[0], force, download, "Check it with rota verify, and load it elsewhere with rota restore.")
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace FILE if it exists")
	return cmd
}

func (a *app) backupCommand() *cobra.Command {
	var force, localOnly bool
	cmd := &cobra.Command{
		Use: "backup [FILE]", GroupID: groupSetup, Short: "Copy the local server's SQLite store while it runs, by default into ROTA_HOME", Args: takes(0, 1),
		Example: "  rota backup\n  rota backup /mnt/backups/rota.db --force",
		RunE: func(cmd *cobra.Command, args []string) error {
			home, err := local.FindHome()
			if err != nil {
				return err
			}
			signIn, err := backupSignIn(cmd.Context(), home, localOnly)
			if err != nil {
				return err
			}
			path := append(args, home.Path("backup-"+time.Now().UTC().Format("20060102-150405")+".db"))[0]
			return a.save(path, force, func(w io.Writer) error {
				defer a.showProgress(api.ServerBackup)()
				base, hc := home.HTTP(signIn)
				return client.Transfer(cmd.Context(), base, hc, api.Request{Credentials: api.Credentials{Token: signIn.Token}, Operation: api.ServerBackup.Name}, nil, nil, w)
			}, "It holds every space and the server's keys, so keep it private. To go back to it, put it in an empty ROTA_HOME as "+local.DatabaseFile+".")
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace FILE if it exists")
	cmd.Flags().BoolVar(&localOnly, "local", false, "copy the local store, though commands here go to another server")
	return cmd
}

// backupSignIn is the local server's owner whoever calls. Another server takes
// ROTA_URL and a token: a stored login must not hand its agents every secret there.
func backupSignIn(ctx context.Context, home local.Home, localOnly bool) (local.SignIn, error) {
	here, err := home.SignIn(ctx, local.NeverStart)
	switch {
	case localOnly || err == nil && (here.URL == "" || home.Serves(ctx, here.URL)):
		return home.LocalSignIn(ctx, local.StartIfNeeded)
	case err == nil && (os.Getenv("ROTA_URL") == "" || os.Getenv("ROTA_TOKEN") == ""):
		err = api.Errorf(api.Invalid, "commands here go to %s, whose data is not on this machine", here.URL).
			WithFix("Run rota backup there, or set ROTA_URL and its owner's ROTA_TOKEN. rota export saves one space, and --local this machine's store.")
	}
	return local.SignIn{URL: here.URL, Token: os.Getenv("ROTA_TOKEN")}, err
}

// save writes a file, for its user alone, whole or not at all.
func (a *app) save(path string, replace bool, download func(io.Writer) error, then string) error {
	if err := checkTarget(path, replace); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".rota-*")
	if err != nil {
		return fileError(path, err)
	}
	defer func() { _ = os.Remove(f.Name()) }()
	if err := download(f); err != nil {
		_ = f.Close()
		return err
	}
	size, err := f.Seek(0, io.SeekCurrent)
	if err = errors.Join(err, f.Sync(), f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		return fileError(path, err)
	}
	text := a.text(a.stdout)
	text.Line("Wrote %s, %d bytes.", path, size)
	text.Then("%s", then)
	return a.print(text, map[string]any{"file": path, "bytes": size})
}

func checkTarget(path string, replace bool) error {
	home, _ := local.FindHome() // without one, there is no store to protect
	live, _ := os.Stat(home.Path(local.DatabaseFile))
	switch info, _ := os.Stat(path); {
	case info == nil:
	case os.SameFile(info, live):
		return api.Errorf(api.Invalid, "%s is the live store", path).WithFix("Name another file.")
	case !replace || !info.Mode().IsRegular():
		return api.Errorf(api.Exists, "%s exists", path).WithFix("Name another file, or add --force to replace a plain one.")
	}
	return nil
}

func fileError(path string, err error) error {
	if named, ok := errors.AsType[*os.PathError](err); ok {
		err = named.Err
	}
	return api.Errorf(api.Invalid, "%s: %v", path, err).WithFix("Check the path and its permissions.")
}

func (a *app) openExport(path string) (io.ReadCloser, error) {
	if path == "-" {
		return io.NopCloser(a.stdin), nil
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	if info, err := f.Stat(); err == nil && info.IsDir() {
		_ = f.Close()
		return nil, fileError(path, errors.New("is a folder"))
	}
	return f, nil
}

func (a *app) verifyCommand() *cobra.Command {
	var trust export.Trust
	var checkpoint string
	cmd := &cobra.Command{
		Use: "verify FILE", GroupID: groupSetup, Short: "Check an export with no server, and name its first altered, missing or reordered record", Args: takes(1, 1),
		Example: "  rota verify shop.jsonl\n  rota verify shop.jsonl --checkpoint monday.json",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if cmd.Flags().Changed("key") && trust.Key == "" {
				return usage(cmd, "--key is empty")
			}
			if cmd.Flags().Changed("checkpoint") {
				if trust.Checkpoint, err = a.readCheckpoint(checkpoint); err != nil {
					return err
				}
				trust.Key = cmp.Or(trust.Key, trust.Checkpoint.Key)
			}
			file, err := a.openExport(args[0])
			if err != nil {
				return err
			}
			defer func() { _ = file.Close() }()
			verified, err := export.Verify(file, trust)
			if err != nil {
				return err
			}
			text := a.text(a.stdout)
			text.Verified(verified)
			switch {
			case trust.Checkpoint != nil:
				text.Line("Its first %d events are those of the checkpoint.", trust.Checkpoint.Size)
			case trust.Key == "":
				text.Then("Anyone can sign a file. To know whose this is, pass the key from `checkpoint.get` as --key.")
			}
			return a.print(text, verified)
		},
	}
	cmd.Flags().StringVar(&trust.Key, "key", "", "require this signer, as rota checkpoint get shows it; default the checkpoint's")
	cmd.Flags().StringVar(&checkpoint, "checkpoint", "", "require the history in this saved output of rota checkpoint get --json")
	return cmd
}

func (a *app) readCheckpoint(path string) (*api.Checkpoint, error) {
	content, err := a.readFile(api.CheckpointGet.Spec, path)
	if err != nil {
		return nil, err
	}
	var saved api.CheckpointOut
	if text, err := input.Text(content); err != nil || json.Unmarshal([]byte(text), &saved) != nil || saved.Checkpoint.Note == "" {
		return nil, api.Errorf(api.Invalid, "%s holds no checkpoint", path).WithFix("Save one with rota checkpoint get --json.")
	}
	return &saved.Checkpoint, nil
}

func (a *app) restoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "restore FILE", GroupID: groupSetup, Short: "Verify an export and load it as a new space; for the server's owner", Args: takes(1, 1),
		Example: "  rota restore shop.jsonl\n  rota restore shop.jsonl --name shop-copy",
	}
	fields := input.Fields(api.SpaceRestore.In)
	for _, f := range fields {
		cmd.Flags().StringArray(f.Name, nil, f.Doc)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		given := url.Values{}
		for _, f := range fields {
			if given[f.Name], _ = cmd.Flags().GetStringArray(f.Name); cmd.Flags().Changed(f.Name) && given.Get(f.Name) == "" {
				return usage(cmd, "--%s is empty", f.Name)
			}
		}
		file, err := a.openExport(args[0])
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		var answer bytes.Buffer
		var out api.RestoreOut
		if err = a.transfer(cmd.Context(), api.SpaceRestore, given, file, &answer); err == nil {
			err = json.Unmarshal(answer.Bytes(), &out)
		}
		if err != nil {
			return err
		}
		text := a.text(a.stdout)
		text.Restored(out)
		return a.print(text, out)
	}
	return cmd
}
