package main

import (
	"fmt"
	"math"
	"strconv"

	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/result"
)

// hostLink sets the bandwidths that `gpujob diagnose` finds beside those of the same copies from C++.
func hostLink(l *lab) (rows []row, err error) {
	bytes := l.size(1 << 28)
	job := l.gpujob("diagnose", "--only=host_link", "--set=LINK_BYTES="+strconv.Itoa(bytes), "--json=-")
	for step, way := range []string{"to", "from"} {
		took, err := medians(l.rounds, job.reportedBy(step, func(s result.Step) float64 { return s.Benches[0].MedianSeconds }),
			l.cpp("copy", strconv.Itoa(bytes), way).printed)
		if err != nil {
			return rows, err
		}
		ours, theirs := float64(bytes)/took[0], float64(bytes)/took[1]
		apart := ours/theirs - 1
		rows = append(rows, row{
			work: "`gpujob diagnose`'s copy of " + count(bytes) + " pinned bytes " + way + " the GPU", gpujob: bench.WithUnit(ours, "B/s"),
			beside: "C++ events " + bench.WithUnit(theirs, "B/s"), must: wants(fmt.Sprintf("within 5%% (%+.1f%%)", 100*apart), math.Abs(apart) <= 0.05),
		})
	}
	return rows, nil
}
