package cli

import (
	"context"
	"net/url"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/client"
	"rota/internal/bridge"
)

func init() { commands["ui"] = (*app).uiCommand }

func (a *app) uiCommand() *cobra.Command {
	var noOpen bool
	cmd := &cobra.Command{
		Use: "ui", GroupID: groupEveryday, Short: "Open the pages in your browser, signed in as you", Args: takes(0, 0),
		Example: "  rota ui\n  rota ui --no-open",
		RunE: func(cmd *cobra.Command, _ []string) error {
			b, err := a.open(cmd.Context())
			if err != nil {
				return err
			}
			if bridge.InHarness() {
				return api.Errorf(api.HumanOnly, "rota ui signs a person in, and this is an agent's session").
					WithFix("Ask your operator to run it in their own terminal. You can read any page at its address plus .md.")
			}
			if b.AtTerminal {
				if err := a.confirm("signing in to the pages"); err != nil {
					return err
				}
			}
			return a.showPages(cmd.Context(), b.Client, !noOpen)
		},
	}
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "only print the sign-in link")
	return cmd
}

// showPages prints a sign-in link, which leads to the client's space if it has one.
func (a *app) showPages(ctx context.Context, person *client.Client, open bool) error {
	link, err := client.Call(ctx, person, api.BrowserLink, api.None{})
	if err != nil {
		return err
	}
	if person.Space != "" {
		link.URL += "&space=" + url.QueryEscape(person.Space)
	}
	text := a.text(a.stdout)
	text.Line("%s", link.URL)
	if open && a.openBrowser(link.URL) {
		text.Then("Opening this link in your browser. It signs you in once.")
	} else {
		text.Then("Open this link in your browser. It signs you in once.")
	}
	return a.print(text, link)
}

// openBrowser reports whether it could ask the desktop to open the link. A
// script's link is left unspent.
func (a *app) openBrowser(link string) bool {
	opener := []string{"xdg-open"}
	switch runtime.GOOS {
	case "darwin":
		opener = []string{"open"}
	case "windows":
		opener = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	return isTerminal(a.stdout) && exec.Command(opener[0], append(opener[1:], link)...).Start() == nil
}
