package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"testing"

	. "rota/internal/rotatest"
)

// giteaConfig keeps Gitea to loopback, with everything off that would call outside.
const giteaConfig = `
RUN_MODE = prod
WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]s
ROOT_URL = http://127.0.0.1:%[2]s/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = bcrypt$4
PASSWORD_CHECK_PWN = false
[webhook]
ALLOWED_HOST_LIST = loopback
DELIVER_TIMEOUT = 60
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[repository]
DISABLE_MIGRATIONS = true
[mirror]
ENABLED = false
[actions]
ENABLED = false
[packages]
ENABLED = false
[mailer]
ENABLED = false
[federation]
ENABLED = false
[oauth2]
ENABLED = false
[openid]
ENABLE_OPENID_SIGNIN = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[log]
LEVEL = warn
`

// runGitea ends Gitea when its standard input closes, as it does if the test dies.
const runGitea = `
	./gitea migrate && ./gitea admin user create --username team --password scratch-password --email team@example.invalid --must-change-password=false || exit
	./gitea web </dev/null &
	read _; kill -KILL $!; wait`

// gitea is the address of a real Gitea, with the credentials of its one user, team.
type gitea string

func startGitea(t *testing.T) gitea {
	t.Helper()
	binary := Tool(t, "gitea/bin/gitea")
	port, err := FreePort()
	Must(t, err)
	dir, err := os.MkdirTemp("", "rota-gitea-")
	Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	config := filepath.Join(dir, "custom", "conf", "app.ini")
	Must(t, os.MkdirAll(filepath.Dir(config), 0o755))
	Must(t, os.WriteFile(config, fmt.Appendf(nil, giteaConfig, dir, port), 0o600))
	// The copy is within reach of another user. Gitea looks for its files beside it.
	Must(t, exec.Command("cp", binary, dir).Run())

	command := []string{"sh", "-c", runGitea}
	account, err := user.Current()
	Must(t, err)
	if os.Geteuid() == 0 { // Gitea is not meant to run as root
		account, err = user.Lookup("nobody")
		Must(t, err)
		Must(t, exec.Command("chown", "-R", account.Uid, dir).Run())
		command = append([]string{"setpriv", "--reuid", account.Uid, "--regid", account.Gid, "--clear-groups"}, command...)
	}
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	Must(t, err)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, log, log
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "USER=" + account.Username, "GITEA_WORK_DIR=" + dir}
	lifeline, err := cmd.StdinPipe()
	Must(t, err)
	Must(t, cmd.Start())
	t.Cleanup(func() {
		_, _, _ = lifeline.Close(), cmd.Wait(), log.Close()
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("Gitea's log:\n%s", text)
		}
	})

	g := gitea("http://team:scratch-password@127.0.0.1:" + port)
	Eventually(t, "Gitea answers", func() bool {
		response, err := http.Get(string(g) + "/api/healthz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return g
}

func (g gitea) post(t *testing.T, path string, input map[string]any) {
	t.Helper()
	body, err := json.Marshal(input)
	Must(t, err)
	response, err := http.Post(string(g)+"/api/v1"+path, "application/json", bytes.NewReader(body))
	Must(t, err)
	defer func() { _ = response.Body.Close() }()
	if answer, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusCreated {
		t.Fatalf("Gitea answered %s with %s: %s", path, response.Status, answer)
	}
}
