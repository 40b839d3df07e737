package doc_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"rota/api"
	"rota/internal/export"
	"rota/internal/local"
	. "rota/internal/rotatest"
)

func TestErasingAVersionOrAnAttachmentLeavesNoCopy(t *testing.T) {
	Each(t, func(t *testing.T, team *Team) {
		const secret = "zq7hunter2zq7"
		o, ann := team.Owner, team.Agent("ann", api.Writer)
		propose(o, "Superseded "+secret, 0)
		propose(o, "Current "+secret, 1)
		pending := api.Request{Operation: api.DocPropose.Name, Input: fmt.Appendf(nil, `{"body":%q,"summary":%[1]q,"base":2}`, secret), IdempotencyKey: "first"}
		_, err := ann.Do(t.Context(), pending)
		Must(t, err)
		file := api.AttachmentIn{SHA256: Do(ann, api.AttachmentAdd, api.AttachmentAddIn{Content: []byte(secret)}).Attachment.SHA256}
		Equal(t, Do(o, api.Search, api.SearchIn{Q: secret}).Total, 1)

		Refused(team.Agent("cora", api.Coordinator), api.DocErase, api.DocEraseIn{Version: 1, Reason: "A password"}, api.Denied)
		for version := range int64(3) {
			Equal(t, Do(o, api.DocErase, api.DocEraseIn{Version: version + 1, Reason: "A password"}).Version.Erased, true)
		}
		Do(o, api.AttachmentErase, file)
		Refused(o, api.AttachmentGet, file, api.NotFound)
		Equal(t, states(o), []api.VersionState{api.VersionDeclined, api.VersionCurrent, api.VersionSuperseded})
		Equal(t, ann.Told(), []api.Reason{api.ReasonVersionDeclined, api.ReasonVersionErased})
		gate := Do(o, api.GateOpen, api.GateOpenIn{Title: "Documented"}).Gate.Number
		Refused(o, api.GateClear, api.GateClearIn{Gate: gate, Evidence: []string{"doc:main@2"}}, api.NotFound)

		replayed, err := ann.Do(t.Context(), pending)
		Must(t, err)
		visible, err := json.Marshal([]any{
			string(replayed.Output), Do(o, api.DocGet, api.DocGetIn{}), Do(o, api.DocHistory, api.DocHistoryIn{}), Do(o, api.DocCompare, api.DocCompareIn{From: new(int64(1))}),
		})
		Must(t, err)
		Equal(t, []bool{bytes.Contains(visible, []byte(secret)), bytes.Contains(visible, []byte(file.SHA256))}, []bool{false, false})
		Equal(t, Do(o, api.Search, api.SearchIn{Q: secret}).Total, 0)
		Equal(t, propose(o, "Clean", 2).State, api.VersionCurrent)
		_, err = export.Verify(bytes.NewReader(o.Export()), export.Trust{})
		Must(t, err)

		if team.Server.Close(); team.Config.DB == "sqlite" {
			store, err := os.ReadFile(team.Config.Home.Path(local.DatabaseFile))
			Must(t, err)
			Equal(t, bytes.Contains(store, []byte(secret)), false)
		}
	})
}
