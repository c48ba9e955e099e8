//go:build e2e

package teardown

import (
	"os/exec"
	"syscall"
)

// dieWithUs ends the program even if the tests panic or time out.
func dieWithUs(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
