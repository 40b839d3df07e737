package evidence

import (
	"rota/api"
	"rota/internal/core"
)

// Resolve refuses a list that holds anything but pinned locators, or names a
// post, a task or a document that this space does not have. A number that is
// not used yet could come to mean anything.
func Resolve(c *core.Call, locators []string) error {
	for _, text := range locators {
		l, err := Parse(text)
		if err != nil {
			return err
		}
		if !l.Readable(c) {
			return api.Errorf(api.NotFound, "the evidence %s names nothing that can be read in this space", text).
				WithFix("Check its number, or find it with `search`.").With("field", "evidence")
		}
	}
	return nil
}

// Readable reports whether the space has what the locator names. Commits, pull
// requests and hashes name things outside rota, which it takes as given.
func (l Locator) Readable(c *core.Call) bool {
	switch l.Kind {
	case "post":
		return c.Get(`SELECT 1 FROM posts WHERE space = ? AND number = ? AND hidden = 0`, c.Space, l.Number).Scan()
	case "task":
		return c.Get(`SELECT 1 FROM tasks WHERE space = ? AND number = ? AND revision >= ? AND state <> 'deleted'`, c.Space, l.Number, l.Version).Scan()
	case "doc":
		return c.Get(`SELECT 1 FROM doc_versions WHERE space = ? AND name = ? AND number = ? AND sha256 <> ''`, c.Space, l.Name, l.Version).Scan()
	}
	return true
}
