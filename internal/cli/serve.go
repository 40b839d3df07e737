package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"rota/api"
	"rota/internal/local"
	"rota/internal/server"
)

func init() {
	commands["serve"] = (*app).serveCommand
	commands["stop"] = (*app).stopCommand
}

func (a *app) serveCommand() *cobra.Command {
	var config server.Config
	var rateLimit string
	cmd := &cobra.Command{
		Use: "serve", GroupID: groupSetup, Short: "Run the server in the foreground; other commands start one by themselves", Args: takes(0, 0),
		Example: "  rota serve\n  rota serve --db postgres://rota@db/rota --listen :7682 --public-url https://rota.example.com",
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			// Not the flag's default, which --help would print with its password.
			config.DB = cmp.Or(config.DB, os.Getenv("ROTA_DB"))
			if !isTerminal(a.stderr) {
				slog.SetDefault(slog.New(slog.NewJSONHandler(a.stderr, nil)))
			}
			var s *server.Server
			if config.RateLimit, err = strconv.Atoi(rateLimit); err != nil || config.RateLimit < 0 {
				err = fmt.Errorf("the rate limit must be a whole number, or 0 for none, not %q", rateLimit)
			} else if config.Home, err = local.FindHome(); err == nil {
				s, err = server.Start(ctx, config)
			}
			if err != nil && api.CodeOf(err) == "" {
				err = api.Errorf(api.StartFailed, "%v", err).WithFix("See rota serve --help.")
			}
			if config.Auto {
				a.reportStart(err)
			}
			if err != nil {
				return err
			}
			// With its small heap a busy server would collect garbage many times a
			// second. These bytes raise the threshold, and take no memory untouched.
			ballast := make([]byte, 16<<20)
			s.Wait()
			slog.Info("stopped")
			runtime.KeepAlive(ballast)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&config.Listen, "listen", os.Getenv("ROTA_LISTEN"), "the address; "+server.DefaultListen+", or a free port if that is taken (or ROTA_LISTEN)")
	flags.StringVar(&config.DB, "db", "", "a postgres:// URL, or sqlite; later starts keep to it (or ROTA_DB)")
	flags.StringVar(&config.PublicURL, "public-url", os.Getenv("ROTA_PUBLIC_URL"), "the address that others reach it by (or ROTA_PUBLIC_URL)")
	flags.StringVar(&rateLimit, "rate-limit", cmp.Or(os.Getenv("ROTA_RATE_LIMIT"), strconv.Itoa(server.DefaultRateLimit)), "writes a second for one identity; 0 is no limit (or ROTA_RATE_LIMIT)")
	flags.StringSliceVar(&config.WebhookAllow, "webhook-allow", strings.FieldsFunc(os.Getenv("ROTA_WEBHOOK_ALLOW"), func(r rune) bool { return r == ',' }),
		"private address ranges, as CIDRs, that webhooks may reach (or ROTA_WEBHOOK_ALLOW)")
	flags.BoolVar(&config.Auto, "auto", false, "")
	_ = flags.MarkHidden("auto")
	return cmd
}

// reportStart tells the command that started this server how it went.
func (a *app) reportStart(err error) {
	report := local.Ready
	if refusal, failed := errors.AsType[*api.Error](err); failed {
		report = refusal.Message
	}
	_, _ = io.WriteString(a.stdout, report)
	if pipe, ok := a.stdout.(io.Closer); ok {
		_ = pipe.Close()
	}
}

func (a *app) stopCommand() *cobra.Command {
	return &cobra.Command{
		Use: "stop", GroupID: groupSetup, Short: "Stop the local server; the next command starts it again", Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, err := local.FindHome()
			if err != nil {
				return err
			}
			stopped, err := home.Stop(cmd.Context())
			if err != nil {
				return err
			}
			text := a.text(a.stdout)
			if stopped {
				text.Line("The local server has stopped.")
			} else {
				text.Line("No local server was running.")
			}
			return a.print(text, map[string]bool{"stopped": stopped})
		},
	}
}
