package local

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
)

// Machine is a stable id of this machine, which gives away neither its name nor the system's own id.
func Machine() string {
	name, _ := os.Hostname()
	id, _ := os.ReadFile("/etc/machine-id") // where there is none, the name must do
	sum := sha256.Sum256(append([]byte("rota\n"+name+"\n"), id...))
	return hex.EncodeToString(sum[:12])
}
