package webhook

import (
	"net/http"
	"testing"
)

// The values are those of GitHub's page "Validating webhook deliveries".
func TestGitHubsPublishedSignature(t *testing.T) {
	header := http.Header{"X-Hub-Signature-256": {"sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"}}
	const secret = "It's a Secret to Everybody"
	if !signedWith(secret, header, []byte("Hello, World!")) || signedWith(secret, header, []byte("Hello, World!\n")) {
		t.Error("the signature must hold for its body, and for no other")
	}
}
