package rotatest

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"

	"rota/api"
)

// MoveHead reports a pull request's head, as GitHub would.
func (team *Team) MoveHead(repository string, number int64, head string) {
	team.Helper()
	forge, delivery := Do(team.Owner, api.ForgeConnect, api.None{}), rand.Text()
	body := fmt.Appendf(nil, `{"action":"synchronize","number":%[1]d,"repository":{"full_name":%[2]q},"pull_request":{"number":%[1]d,"title":%[4]q,"head":{"sha":%[3]q}}}`,
		number, repository, head, delivery)
	signature := hmac.New(sha256.New, []byte(forge.Secret))
	signature.Write(body)
	req, err := http.NewRequestWithContext(team.Context(), http.MethodPost, forge.Forge.URL, bytes.NewReader(body))
	Must(team, err)
	req.Header.Set("X-GitHub-Event", "pull_request")
	req.Header.Set("X-GitHub-Delivery", delivery)
	req.Header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(signature.Sum(nil)))
	res, err := http.DefaultClient.Do(req)
	Must(team, err)
	Must(team, res.Body.Close())
	Equal(team, res.StatusCode, http.StatusOK)
}
