package setup

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/google/renameio/v2/maybe"
)

// A record undoes setup to the byte while a file is as setup left it. It holds only the spacing and
// empty lists that taking rota's entries out would lose, and no copy: the file may hold credentials.
type record struct {
	Written    string       `json:"written"` // SHA-256
	Undo       []udiff.Edit `json:"undo"`
	MadeFile   bool         `json:"made_file"`
	MadeFolder string       `json:"made_folder"` // the highest one that did not exist
}

// Apply carries out planned changes. Each file is replaced in one step, with its permissions kept.
func (t Target) Apply(changes []Change) error {
	for _, change := range changes {
		if err := t.apply(change); err != nil {
			return fmt.Errorf("%s: %w", change.Path, err)
		}
	}
	return nil
}

func (t Target) apply(change Change) error {
	if now, _ := os.ReadFile(change.Path); !bytes.Equal(now, change.before) {
		return errors.New("another program has just changed it; run the command again")
	}
	rec, err := t.readRecord(change.Path)
	if err != nil {
		return err
	}
	if change.after == nil {
		if err := os.Remove(change.Path); err != nil {
			return err
		}
		removeEmptyFolders(filepath.Dir(change.Path), rec.MadeFolder)
		return t.forget(change.Path)
	}
	if made := highestMissing(filepath.Dir(change.Path)); made != "" {
		rec.MadeFolder = made
	}
	if err := t.write(change.Path, change.after); err != nil {
		return err
	}
	if change.removal {
		return t.forget(change.Path)
	}
	rec.Written, rec.MadeFile, rec.Undo = digest(change.after), change.madeFile, change.undo
	encoded, err := json.Marshal(rec)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(t.Records, 0o700); err != nil {
		return err
	}
	return maybe.WriteFile(t.recordPath(change.Path), encoded, 0o600)
}

func (t Target) write(path string, content []byte) error {
	// People link their configuration to a repository of dotfiles, and the link must stay one.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	fileMode, folderMode := fs.FileMode(0o600), fs.FileMode(0o700)
	if t.Project != "" {
		fileMode, folderMode = 0o644, 0o755
	}
	if err := os.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return err
	}
	return maybe.WriteFile(path, content, fileMode)
}

// restore returns the original of a file that nobody has changed since setup. Otherwise it returns
// stripped, the file with rota's entries taken out, or nil if setup made the file and that leaves nothing.
func (t Target) restore(path string, current, stripped []byte) ([]byte, error) {
	rec, err := t.readRecord(path)
	switch {
	case err != nil:
		return nil, err
	case rec.Written == digest(current) && rec.MadeFile:
		return nil, nil
	case rec.Written == digest(current):
		original, err := udiff.ApplyBytes(stripped, rec.Undo)
		return append([]byte{}, original...), err
	case rec.MadeFile && len(bytes.Trim(stripped, "{} \t\r\n")) == 0:
		return nil, nil
	}
	return stripped, nil
}

func (t Target) readRecord(path string) (record, error) {
	var rec record
	encoded, err := os.ReadFile(t.recordPath(path))
	if errors.Is(err, fs.ErrNotExist) {
		return rec, nil
	}
	if err != nil {
		return rec, err
	}
	if err := json.Unmarshal(encoded, &rec); err != nil {
		return rec, fmt.Errorf("its record %s is damaged, and can be deleted: %w", t.recordPath(path), err)
	}
	return rec, nil
}

func (t Target) forget(path string) error { return os.RemoveAll(t.recordPath(path)) }

func (t Target) recordPath(path string) string {
	return filepath.Join(t.Records, digest([]byte(path))[:32]+".json")
}

func digest(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func highestMissing(dir string) (missing string) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(dir); err == nil {
			break
		}
		missing = dir
	}
	return missing
}

func removeEmptyFolders(dir, top string) {
	for top != "" && strings.HasPrefix(dir, top) && os.Remove(dir) == nil {
		dir = filepath.Dir(dir)
	}
}
