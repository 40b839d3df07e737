package cli

import (
	"context"
	"encoding/json"
	"os"

	"rota/api"
	"rota/internal/bridge"
)

// contents finds the file in the answers that hold one. On the screen it is
// fenced, so it can be neither applied nor edited.
var contents = map[*api.Spec]func(output []byte) ([]byte, error){
	api.AttachmentGet.Spec: func(output []byte) ([]byte, error) {
		var out api.AttachmentOut
		err := json.Unmarshal(output, &out)
		return out.Attachment.Content, err
	},
	api.DocGet.Spec: func(output []byte) ([]byte, error) {
		var out api.DocGetOut
		err := json.Unmarshal(output, &out)
		return []byte(out.Version.Body), err
	},
}

// saveContent runs a call for --out.
func (a *app) saveContent(ctx context.Context, call bridge.Call, path string) error {
	b, err := a.open(ctx)
	if err != nil {
		return err
	}
	reply, err := b.Do(ctx, call)
	if err != nil {
		return err
	}
	content, err := contents[call.Op](reply.Output)
	if err != nil {
		return err
	}
	if err := os.WriteFile(path, content, 0o644); err != nil {
		return api.Errorf(api.Invalid, "%v", err).WithFix("Name a file that you can write.")
	}
	text := a.text(a.stdout)
	text.Line("Wrote %d bytes to %s.", len(content), path)
	text.Mail(reply.Mail)
	return a.print(text, map[string]any{"file": path, "bytes": len(content)})
}
