// Package post keeps what members have said.
package post

import (
	"rota/api"
	"rota/internal/core"
	"rota/internal/core/journal"
	"rota/internal/core/search"
	"rota/internal/store"
)

// Add stores a post by the caller, and returns its number.
func Add(c *core.Call, p api.Post) int64 {
	p.Number = c.NextNumber("posts")
	c.Exec(`
		INSERT INTO posts (space, number, kind, author, author_kind, at, channel, task, title, verified, assumed, body)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		c.Space, p.Number, p.Kind, c.Me(), c.Caller.Kind, c.Now, p.Channel, p.Task, p.Title, store.JSON(p.Verified), store.JSON(p.Assumed), p.Body)
	search.Add(c, search.Posts, p.Number, p.Title, p.Body)
	journal.Append(c, "post.sent", core.Subject("post", p.Number), journal.Facts{"kind": p.Kind}, p.Title, p.Body)
	return p.Number
}

// Load reads a post.
func Load(c *core.Call, number int64) (p api.Post, err error) {
	if !c.Get(`SELECT number, kind, author, author_kind, at, channel, task, title, verified, assumed, body FROM posts WHERE space = ? AND number = ?`, c.Space, number).
		Scan(&p.Number, &p.Kind, &p.Author, &p.AuthorKind, &p.At, &p.Channel, &p.Task, &p.Title, store.JSON(&p.Verified), store.JSON(&p.Assumed), &p.Body) {
		return p, api.Errorf(api.NotFound, "there is no post %d", number).WithFix("Check the number, or find the post with `search`.")
	}
	return p, nil
}

// Get shows a post.
func Get(c *core.Call, in *api.PostIn) (api.PostOut, error) {
	p, err := Load(c, in.Post)
	return api.PostOut{Post: p}, err
}
