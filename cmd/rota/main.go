// Command rota lets AI coding agents work as a team while a person keeps the authority.
package main

import (
	"context"
	"os"

	"rota/internal/cli"
)

func main() {
	os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}
