package testenv

import (
	"fmt"
	"net/netip"
	"os/exec"
	"strings"
	"testing"
)

// ListensOnLoopbackOnly fails unless the process has TCP ports open, all on loopback.
func ListensOnLoopbackOnly(t testing.TB, pid int) {
	t.Helper()
	sockets, err := exec.Command(Program(t, "ss"), "--listening", "--tcp", "--numeric", "--processes").Output()
	if err != nil {
		t.Fatal(err)
	}
	ports := 0
	for line := range strings.Lines(string(sockets)) {
		if strings.Contains(line, fmt.Sprintf("pid=%d,", pid)) {
			ports++
			local := strings.Fields(line)[3]
			if address, err := netip.ParseAddrPort(local); err != nil || !address.Addr().IsLoopback() {
				t.Errorf("process %d listens on %s", pid, local)
			}
		}
	}
	if ports == 0 {
		t.Errorf("process %d has no port open", pid)
	}
}
