//go:build !linux

package clients

import "errors"

var errNoNamespaces = errors.New("the real clients run only in Linux namespaces")

func reenter([]string, []string) (int, error) { return 0, errNoNamespaces }

func beInit() (int, error) { return 0, errNoNamespaces }
