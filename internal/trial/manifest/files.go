package manifest

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"rota/internal/input"
)

// Path finds a file that the manifest names.
func (m *Manifest) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(m.dir, name)
}

func besideManifest(argument string) bool {
	return strings.HasPrefix(argument, "./") || strings.HasPrefix(argument, "../")
}

// Line makes a command line work from any folder.
func (m *Manifest) Line(arguments []string) []string {
	line := slices.Clone(arguments)
	for i, argument := range line {
		if besideManifest(argument) {
			line[i] = m.Path(argument)
		}
	}
	return line
}

// Text reads a playbook.
func (m *Manifest) Text(p *Playbook) (string, error) {
	if p.File == "" {
		return "", nil
	}
	content, err := os.ReadFile(m.Path(p.File))
	if err != nil {
		return "", invalid("the playbook %s cannot be read: %v", p.File, cause(err))
	}
	text, err := input.Text(content)
	return text, Within(p.File, err)
}

func (m *Manifest) checkFiles() error {
	programs := []string{m.Line(m.Grader.Command)[0]}
	for _, a := range m.Agents {
		programs = append(programs, append(m.Line(a.Command), a.Harness)[0])
	}
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			return invalid("the program %s cannot be run: %v", program, cause(err))
		}
	}
	for _, arm := range m.Arms {
		if _, err := m.Text(arm.Playbook); err != nil {
			return err
		}
	}
	for _, c := range m.Cases {
		if info, err := os.Stat(m.Path(c.Fixture)); err != nil || !info.IsDir() {
			return invalid("the fixture of %s, %s, is not a folder", c.Name, c.Fixture)
		}
	}
	return nil
}

// Digests hashes each file and folder that runs of some cases depend on, by its name in the manifest.
func (m *Manifest) Digests(cases ...Case) (map[string]string, error) {
	named := slices.Clone(m.Grader.Command)
	for _, a := range m.Agents {
		named = slices.Concat(named, a.Command, a.Args)
	}
	named = slices.DeleteFunc(named, func(argument string) bool { return !besideManifest(argument) })
	for _, arm := range m.Arms {
		named = append(named, arm.Playbook.File)
	}
	for _, c := range cases {
		named = append(named, c.Fixture)
	}
	digests := map[string]string{}
	for _, name := range named {
		if name == "" || digests[name] != "" {
			continue
		}
		digest, err := digestTree(m.Path(name))
		if err != nil {
			return nil, invalid("%s, which the manifest names, cannot be read: %v", name, cause(err))
		}
		digests[name] = digest
	}
	return digests, nil
}

func digestTree(root string) (string, error) {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return "", err
	}
	all := sha256.New()
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			return nil
		}
		content, err := digestFile(path, entry)
		_, _ = fmt.Fprintf(all, "%q %q\n", filepath.ToSlash(strings.TrimPrefix(path, root)), content)
		return err
	})
	return hex.EncodeToString(all.Sum(nil)), err
}

func digestFile(path string, entry fs.DirEntry) (string, error) {
	if !entry.Type().IsRegular() {
		return os.Readlink(path)
	}
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }()
	h := sha256.New()
	_, err = io.Copy(h, f)
	return hex.EncodeToString(h.Sum(nil)), err
}
