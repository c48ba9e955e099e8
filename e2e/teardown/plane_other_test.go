//go:build e2e && !linux

package teardown

import "os/exec"

func dieWithUs(*exec.Cmd) {}
