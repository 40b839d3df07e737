package checkout

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// AuthorEnv makes an agent the author of one process's commits. Shared git configuration is never used for that.
func AuthorEnv(handle string) []string {
	return []string{"GIT_AUTHOR_NAME=" + handle, "GIT_AUTHOR_EMAIL=" + handle + "@rota.invalid"}
}

// IdentityEnv is AuthorEnv with the person as committer, spelled out because
// Gemini CLI hides the person's git configuration from its shell.
func (c Checkout) IdentityEnv(ctx context.Context, handle string) []string {
	env := AuthorEnv(handle)
	for _, field := range []string{"name", "email"} {
		variable := "GIT_COMMITTER_" + strings.ToUpper(field)
		if os.Getenv(variable) != "" {
			continue
		}
		cmd := exec.CommandContext(ctx, "git", "config", "user."+field)
		cmd.Dir = c.Root
		cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return v == "GIT_CONFIG_GLOBAL="+os.DevNull })
		if out, err := cmd.Output(); err == nil { // with none, git says so at the commit
			env = append(env, variable+"="+strings.TrimSpace(string(out)))
		}
	}
	return env
}
