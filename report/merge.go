package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// Merge joins reports into one, which is not yet concluded. A shard that is missing or repeated is a problem in it.
func Merge(reports []*result.Report) *result.Report {
	merged := &result.Report{}
	var builds distinct[string]
	var problems distinct[result.Problem]
	for _, r := range reports {
		if merged.Started.IsZero() || !r.Started.IsZero() && r.Started.Before(merged.Started) {
			merged.Started = r.Started
		}
		merged.Seconds = max(merged.Seconds, r.Seconds)
		merged.Interrupted, merged.Unlisted = merged.Interrupted || r.Interrupted, merged.Unlisted+r.Unlisted
		merged.Jobs, merged.PassedOver = append(merged.Jobs, r.Jobs...), append(merged.PassedOver, r.PassedOver...)
		merged.Tunings = append(merged.Tunings, r.Tunings...)
		if r.Gpujob != "" {
			builds.add(r.Gpujob)
		}
		for _, problem := range r.Problems {
			problems.add(problem)
		}
	}
	merged.Gpujob = strings.Join(builds.values, "; ")
	merged.Problems = append(problems.values, diag.Problems(checkShards(reports))...)
	slices.Sort(merged.PassedOver)
	merged.PassedOver = slices.Compact(merged.PassedOver)
	if isOneSuite(merged.Jobs) {
		slices.SortStableFunc(merged.Jobs, func(a, b result.Job) int {
			return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.Repeat, b.Repeat))
		})
	}
	return merged
}

// isOneSuite reports whether each place in the order has one job. Sorting several suites would shuffle them together.
func isOneSuite(jobs []result.Job) bool {
	names := map[int]string{}
	for n := range jobs {
		if name, seen := names[jobs[n].Order]; seen && name != jobs[n].Name {
			return false
		}
		names[jobs[n].Order] = jobs[n].Name
	}
	return true
}

// cut is one way to divide one suite.
type cut struct {
	suite string
	count int
}

func checkShards(reports []*result.Report) error {
	var cuts distinct[cut]
	var seen []map[int]int // for each cut, how often each shard came
	for _, r := range reports {
		if r.Shard == nil {
			continue
		}
		n := cuts.add(cut{r.Shard.Suite, r.Shard.Count})
		if n == len(seen) {
			seen = append(seen, map[int]int{})
		}
		seen[n][r.Shard.Index]++
	}
	var problems diag.List
	for n, c := range cuts.values {
		var missing, repeated []int
		for index := 1; index <= c.count && len(missing) <= mostShardsNamed; index++ {
			if seen[n][index] == 0 {
				missing = append(missing, index)
			}
		}
		for _, index := range slices.Sorted(maps.Keys(seen[n])) {
			if seen[n][index] > 1 {
				repeated = append(repeated, index)
			}
		}
		if missing != nil {
			problem := diag.New(diag.Machine, "the report of a shard is missing: %s", c.name(missing))
			if len(cuts.values) > 1 {
				problem.Hint = "the shards were not all cut from the same list of jobs into the same number of parts"
			}
			problems = append(problems, problem)
		}
		if repeated != nil {
			problems = append(problems, diag.New(diag.Machine, "the report of a shard is repeated: %s", c.name(repeated)))
		}
	}
	return problems.Err()
}

// mostShardsNamed keeps a message about thousands of shards short.
const mostShardsNamed = 20

func (c cut) name(shards []int) string {
	var names []string
	for _, index := range shards[:min(len(shards), mostShardsNamed)] {
		names = append(names, fmt.Sprintf("%d/%d", index, c.count))
	}
	if len(shards) > mostShardsNamed {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}
