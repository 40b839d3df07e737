//go:build !linux && !darwin

package harness

import "errors"

func inspect(int) (process, error) { return process{}, errors.ErrUnsupported }
