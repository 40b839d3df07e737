package setup

import (
	"bytes"
	"errors"
	"fmt"
)

// signature marks a file that is all rota's. It is a comment in YAML, TOML and the shell.
const signature = "# Written by rota setup.\n"

// ownFile is a file that holds nothing of the user's.
type ownFile string

func (s Skill) markdown(frontMatter string) ownFile {
	return ownFile(fmt.Sprintf("---\n%sname: rota\ndescription: %q\n%s---\n%s", signature, s.Description, frontMatter, s.Body))
}

func (s Skill) geminiCommand() ownFile {
	return ownFile(fmt.Sprintf("%sdescription = %q\nprompt = '''\n%s'''\n", signature, s.Description, s.Body))
}

func (f ownFile) add(content []byte, notes *Change) ([]byte, error) {
	switch {
	case string(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))) == string(f):
		return content, nil
	case content != nil && !signed(content):
		return nil, errors.New("rota did not write this file; move it away, and run the command again")
	}
	notes.Added = append(notes.Added, fmt.Sprintf("the whole file, %d bytes", len(f)))
	return []byte(f), nil
}

func (ownFile) remove(content []byte, notes *Change) ([]byte, error) {
	if !signed(content) {
		return content, nil
	}
	notes.Removed = append(notes.Removed, "the whole file")
	return nil, nil
}

func signed(content []byte) bool { return bytes.Contains(content, bytes.TrimSpace([]byte(signature))) }
