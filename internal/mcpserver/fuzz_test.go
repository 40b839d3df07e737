package mcpserver

import (
	"context"
	"testing"

	"rota/api"
	"rota/client"
	"rota/internal/bridge"
)

// Whatever a model sends is refused, explained, or becomes a call.
func FuzzToolArguments(f *testing.F) {
	all := tools()
	for i := range all {
		for _, seed := range []string{
			`null`, `{"task":"#12","wait":30,"after":"[1,2]","verdict":"reject","reason":"No"}`, `{"to":"a","question":"Q","ask":1,"ack":"1,2"}`,
			`{"operation":"task.plan","input":"{\"tasks\":[\"{\\\"title\\\":1}\"]}"}`, `{"operation":"task.get"}`,
		} {
			f.Add(uint8(i), []byte(seed))
		}
	}
	b := &bridge.Bridge{Client: &client.Client{Transport: func(context.Context, api.Request) (api.Reply, error) {
		return api.Reply{}, api.Errorf(api.Denied, "this is as far as it goes")
	}}}
	f.Fuzz(func(t *testing.T, tool uint8, arguments []byte) {
		_, err := all[int(tool)%len(all)].answer(t.Context(), b, arguments)
		if code := api.CodeOf(err); err != nil && code == "" || code == api.Internal {
			t.Fatalf("not a refusal: %v", err)
		}
	})
}
