package diagnosis

import (
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/result"
)

func TestTwinsAreComparedAcrossNodes(t *testing.T) {
	timed := func(name, host, id, model string, bandwidth float64) result.Job {
		return result.Job{
			Name: name, Status: result.Passed, Device: result.Device{Host: host, ID: id, Name: model},
			Steps: []result.Step{{Benches: []result.Bench{{Name: "copy", Bandwidth: bandwidth}}}},
		}
	}
	r := &result.Report{Jobs: []result.Job{
		timed("own", "a", "hip:0", "big", 100), timed("own", "a", "hip:1", "big", 90), timed("own", "a", "hip:2", "big", 100),
		timed("own", "b", "hip:0", "big", 100), timed("own", "b", "hip:1", "big", 100), timed("own", "b", "hip:2", "big", 75),
		timed("own", "c", "hip:0", "small", 10),
		// Devices 0 and 1 are nearer to each other than 0 and 2, on both nodes.
		timed("pair", "a", "hip:0,hip:1", "big", 200), timed("pair", "a", "hip:0,hip:2", "big", 50),
		timed("pair", "b", "hip:1,hip:0", "big", 100), timed("pair", "b", "hip:0,hip:2", "big", 50),
	}}
	const slowPair = "(big): UNHEALTHY: pair on hip:1,hip:0: copy is slow: 100 B/s, where its twins reach 200 B/s"
	want := []string{
		"hip:0 on a (big): healthy", "hip:1 on a (big): healthy", "hip:2 on a (big): healthy",
		"hip:0 on b " + slowPair, "hip:1 on b " + slowPair,
		"hip:2 on b (big): UNHEALTHY: own: copy is slow: 75 B/s, where its twins reach 100 B/s",
		"hip:0 on c (small): healthy; not checked: speed beside twins",
	}
	if got := (Scope{}).Conclude(r); !slices.Equal(got, want) || len(r.Problems) != 2 || r.Problems[0].ExitStatus != result.ExitMachine {
		t.Errorf("the problems are %v, and the lines:\n%s", r.Problems, strings.Join(got, "\n"))
	}
}
