package e2e

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"rota/api"
	"rota/internal/cli"
	. "rota/internal/rotatest"
)

// certify writes rota.crt and rota.key for localhost, and returns a client that trusts them.
func certify(s *Shell) *http.Client {
	public, private, err := ed25519.GenerateKey(nil)
	Must(s, err)
	template := &x509.Certificate{DNSNames: []string{"localhost"}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	Must(s, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	Must(s, err)
	encoded, trusted := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), x509.NewCertPool()
	trusted.AppendCertsFromPEM(encoded)
	s.Write("rota.crt", string(encoded))
	s.Write("rota.key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	return &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}}
}

// startProxy runs the manual's configuration of nginx before a node.
func startProxy(n *node, port string) {
	s := n.shell
	if _, err := exec.LookPath("nginx"); err != nil {
		Skip(s, "nginx is not installed")
	}
	page, err := os.ReadFile("../docs/operations.md")
	Must(s, err)
	site := strings.NewReplacer("listen 443", "listen 127.0.0.1:"+port, "/etc/ssl", s.Dir, "127.0.0.1:7682", n.address).
		Replace(regexp.MustCompile("(?s)```nginx\n(.*?)```").FindStringSubmatch(string(page))[1])
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		site += kind + "_temp_path temp;\n"
	}
	config := s.Write("nginx.conf", "daemon off; master_process off; pid nginx.pid; events {} http { access_log off;\n"+site+"}")
	proxy := s.Program("nginx", "-p", s.Dir, "-e", "error.log", "-c", config)
	Must(s, proxy.Start())
	s.Cleanup(func() { _ = proxy.Process.Kill(); _ = proxy.Wait() })
}

func TestATeamWorksBehindTheManualsTLSProxy(t *testing.T) {
	t.Parallel()
	port, err := FreePort()
	Must(t, err)
	address, host := "https://localhost:"+port, NewShell(t, "sqlite")
	n, https := startNode(host, "sqlite", "--public-url", address), certify(host)
	startProxy(n, port)
	Eventually(t, "the proxy answers", func() bool {
		response, err := https.Get(address + "/readyz")
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})

	token, trust := JSON[api.NewTokenOut](host.AsOwner(), "person", "create", "ana").Token, "SSL_CERT_FILE="+filepath.Join(host.Dir, "rota.crt")
	ana, ben := NewShell(t, "sqlite"), NewShell(t, "sqlite").With(trust)
	ana.Fed(token).Fails(cli.ExitUnavailable, []string{"login", address}, "certificate")
	ana = ana.With(trust)
	ana.Fed(token).Run("login", address)
	ana.Run("init")
	inPerson := ana.With("ROTA_TOKEN=" + token)
	ben.Run("join", JSON[api.InviteOut](inPerson, "invite", "create", "person").Link, "ben")
	Contains(t, JSON[api.BrowserLinkOut](inPerson, "browser", "link").URL, address)

	// Events are not buffered.
	r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+"/v1/spaces/shop/events", nil)
	Must(t, err)
	r.Header.Set("Authorization", "Bearer "+token)
	stream, err := https.Do(r)
	Must(t, err)
	ben.Run("add", "Streamed")
	for lines := bufio.NewScanner(stream.Body); !strings.Contains(lines.Text(), "task.added"); {
		Equal(t, lines.Scan(), true)
	}
	Must(t, stream.Body.Close())

	// A waiter rides out the proxy's 502 while the server restarts.
	waited, builder := make(chan Outcome), ben.As("builder")
	builder.Run("status")
	go func() { waited <- builder.Try("wait") }()
	metrics := host.With("ROTA_TOKEN=" + JSON[api.NewTokenOut](host.AsOwner(), "token", "create", "--scopes", "server.metrics").Token)
	Eventually(t, "the call waits", func() bool { return strings.Contains(metrics.Run("server", "metrics"), "rota_waiting_calls 1") })
	n.signal(syscall.SIGTERM)
	n.start()
	inPerson.Run("send", "builder", "After the restart")
	Contains(t, (<-waited).Stdout, "After the restart")

	builder.Run("attachment", "add", "--file", builder.Write("large.log", strings.Repeat("x", api.MaxAttachment)))
	inPerson.Run("export", "shop.jsonl")
	ana.With("ROTA_TOKEN="+host.Home.Read("owner.token")).Run("restore", "shop.jsonl", "--name", "copy")
}
