package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"rota/api"
	"rota/client"
	"rota/internal/bridge"
	"rota/internal/checkout"
	"rota/internal/render"
	"rota/internal/runner/headless"
)

// RunVariable holds the run's number in every process of a run.
const RunVariable = "ROTA_RUN"

// commandMail is the most tokens of mail that a command is given at once.
const commandMail = 100_000

// prompt says why a run has started. A client is given no member's text here,
// where it would pass for the user's and could name files to include: its hooks
// and tools bring that. A command has no hooks, so it gets its mail and job now.
func (r *Runner) prompt(ctx context.Context, start api.RunStartOut) (string, error) {
	isClient := headless.IsClient(r.Runtime)
	t := &render.Text{Style: render.Style{MCP: isClient}}
	t.Line("You are %s in the rota space %s. Nobody is at the keyboard: only what you send through rota is read.", r.agent.Handle, r.Client.Space)
	switch {
	case start.Run.Reason == api.RunSchedule:
		t.Line("This is a scheduled run. Unless you are told otherwise, see what `status` and `space.attention` need from you.")
	case isClient && start.Job != nil:
		t.Line("You have a job: call `next` and do it.")
	case isClient:
		t.Line("You have mail: deal with it. If it is not shown, call `inbox.read`.")
	}
	t.Line("Then end your turn. Do not wait: you are started again when there is more.")
	prompt := t.String()
	if r.Prompt != "" {
		prompt += "\nFrom your operator:\n" + strings.TrimSpace(r.Prompt) + "\n"
	}
	if isClient {
		return prompt, nil
	}
	material, err := r.material(ctx, start.Job)
	return prompt + "\n" + material, err
}

// material delivers the waiting mail. If the run then fails, the server takes that back.
func (r *Runner) material(ctx context.Context, job *api.NextOut) (string, error) {
	mail, err := client.Call(ctx, r.Client, api.InboxLease, api.InboxLeaseIn{Budget: commandMail})
	t := &render.Text{}
	if err == nil && len(mail.Items) > 0 {
		t.Delivery(mail)
		shown := api.InboxConfirmIn{Route: api.RouteRunner}
		for _, item := range mail.Items {
			shown.IDs = append(shown.IDs, item.ID)
		}
		_, err = client.Call(ctx, r.Client, api.InboxConfirm, shown)
	}
	if err == nil && job != nil {
		answer, _ := json.Marshal(job) // it came as JSON
		err = t.Answer(api.Next.Spec, answer)
	}
	return t.String(), err
}

// environment has the run's own identity, and nothing of whoever started the runner.
func (r *Runner) environment(ctx context.Context, run api.Run) []string {
	env := slices.DeleteFunc(slices.Clone(r.Env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(append(bridge.HarnessMarks(), "ROTA_TOKEN", "ROTA_DB"), name)
	})
	env = append(env,
		"ROTA_TOKEN="+r.token.Token, "ROTA_AS="+r.agent.Handle, "ROTA_SPACE="+r.Client.Space,
		fmt.Sprint(RunVariable, "=", run.Number), "ROTA_RUN_REASON="+string(run.Reason))
	env = append(env, checkout.Find(r.Dir).IdentityEnv(ctx, r.agent.Handle)...)
	if run.Task != 0 {
		env = append(env, fmt.Sprint("ROTA_RUN_TASK=", run.Task))
	}
	if self, err := os.Executable(); err == nil {
		env = append(env, "PATH="+os.Getenv("PATH")+string(os.PathListSeparator)+filepath.Dir(self))
	}
	return env
}
