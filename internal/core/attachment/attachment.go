// Package attachment keeps files by the hash of their content.
package attachment

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"rota/api"
	"rota/internal/core"
	"rota/internal/core/journal"
)

// Add stores a file once, however often it is sent.
func Add(c *core.Call, in *api.AttachmentAddIn) (api.AttachmentOut, error) {
	sum := sha256.Sum256(in.Content)
	name := hex.EncodeToString(sum[:])
	a, err := Describe(c, name)
	if err != nil {
		a = api.Attachment{SHA256: name, Size: int64(len(in.Content)), Byline: c.Caller.Byline()}
		c.Exec(`INSERT INTO attachments (space, sha256, size, author, author_kind, content) VALUES (?, ?, ?, ?, ?, ?)`,
			c.Space, a.SHA256, a.Size, a.Author, a.AuthorKind, in.Content)
		journal.Append(c, "attachment.added", "sha256:"+name, journal.Facts{"size": a.Size})
	}
	return api.AttachmentOut{Attachment: a}, nil
}

// Describe looks up an attachment without reading its content.
func Describe(c *core.Call, name string) (a api.Attachment, err error) {
	a.SHA256 = strings.TrimPrefix(name, "sha256:")
	if !c.Get(`SELECT size, author, author_kind FROM attachments WHERE space = ? AND sha256 = ?`, c.Space, a.SHA256).Scan(&a.Size, &a.Author, &a.AuthorKind) {
		return a, api.Errorf(api.NotFound, "there is no attachment %q", name).WithFix("Store the file with `attachment.add`, and use the hash that it answers.")
	}
	return a, nil
}

// Get reads an attachment.
func Get(c *core.Call, in *api.AttachmentIn) (api.AttachmentOut, error) {
	a, err := Describe(c, in.SHA256)
	c.Get(`SELECT content FROM attachments WHERE space = ? AND sha256 = ?`, c.Space, a.SHA256).Scan(&a.Content)
	return api.AttachmentOut{Attachment: a}, err
}

// EraseAny deletes an attachment, whoever stored it.
func EraseAny(c *core.Call, in *api.AttachmentIn) (api.AttachmentOut, error) {
	a, err := Describe(c, in.SHA256)
	if err == nil {
		erase(c, a)
	}
	return api.AttachmentOut{Attachment: a}, err
}

// Erase deletes an attachment, if the member stored it.
func Erase(c *core.Call, name, author string) {
	if a, err := Describe(c, name); err == nil && a.Author == author {
		erase(c, a)
	}
}

func erase(c *core.Call, a api.Attachment) {
	c.Exec(`DELETE FROM attachments WHERE space = ? AND sha256 = ?`, c.Space, a.SHA256)
	journal.Append(c, "attachment.erased", "sha256:"+a.SHA256, nil)
}
