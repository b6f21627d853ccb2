package worker

import (
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/result"
)

// The lines are in the formats that libhsa-runtime64 holds, from ROCm 5.2 to 7.2.
func TestAHardwareFaultIsNotTheKernels(t *testing.T) {
	const access = "Memory access fault by GPU node-2 (Agent handle: 0x55d0) on address 0x7f0000. Reason: "
	for line, code := range map[string]result.Code{
		access + "Page not present or supervisor privilege.":                 result.CodeIllegalAddress,
		access + "Write access to a read-only page.":                         result.CodeIllegalAddress,
		access + "DRAM ECC failure.":                                         result.CodeHardware,
		access + "SRAM ECC failure.":                                         result.CodeHardware,
		"HW Exception by GPU node-2 (Agent handle: 0x55d0) reason :ECC":      result.CodeHardware,
		"HW Exception by GPU node-2 (Agent handle: 0x55d0) reason :GPU Hang": result.CodeHardware,
		"k.hip:3: void k(int): Device-side assertion `n > 0' failed.":        result.CodeAssert,
	} {
		problem, _ := explainDeath(play.Launching, nil, "from a kernel\n"+line+"\n")
		isMachines := problem.Class == diag.Machine && strings.Contains(problem.Message, line)
		if problem.Code != code || isMachines != (code == result.CodeHardware) || !isMachines && problem.Class != diag.UnderTest {
			t.Errorf("%s\ngives class %d and the code %q, want %q: %v", line, problem.Class, problem.Code, code, problem)
		}
	}
}
