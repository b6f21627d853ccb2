package worker

import (
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play"
)

// The lines are in the formats that libhsa-runtime64 holds, from ROCm 5.2 to 7.2.
func TestAHardwareFaultIsNotTheKernels(t *testing.T) {
	const access = "Memory access fault by GPU node-2 (Agent handle: 0x55d0) on address 0x7f0000. Reason: "
	for line, want := range map[string]diag.Class{
		access + "Page not present or supervisor privilege.":                 diag.Code,
		access + "Write access to a read-only page.":                         diag.Code,
		access + "DRAM ECC failure.":                                         diag.Machine,
		access + "SRAM ECC failure.":                                         diag.Machine,
		"HW Exception by GPU node-2 (Agent handle: 0x55d0) reason :ECC":      diag.Machine,
		"HW Exception by GPU node-2 (Agent handle: 0x55d0) reason :GPU Hang": diag.Machine,
	} {
		problem, _ := explainDeath(play.Launching, nil, "from a kernel\n"+line+"\n")
		if problem.Class != want || want == diag.Machine && !strings.Contains(problem.Message, line) {
			t.Errorf("%s\ngives class %d, want %d: %v", line, problem.Class, want, problem)
		}
	}
}
