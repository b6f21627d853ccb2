package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// JSON writes the report in the form that Read reads.
func JSON(w io.Writer, r *result.Report) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(r)
}

// Read reads a JSON report.
func Read(path string) (*result.Report, error) {
	at := diag.Pos{File: path}
	file, err := os.Open(path)
	if err != nil {
		return nil, diag.New(diag.Job, "cannot read the report: %v", err)
	}
	defer file.Close()
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, diag.At(at, "cannot read the report: %v", err)
	}
	var r result.Report
	err = json.Unmarshal(text, &r)
	switch {
	case r.Version > result.Version:
		return nil, diag.At(at, "the report has version %d, and this gpujob reads up to %d", r.Version, result.Version)
	case !json.Valid(text):
		return nil, diag.At(at, "the report is not whole JSON: %v", err)
	case err != nil || r.Version < 1 || r.Jobs == nil:
		return nil, diag.At(at, "this is not a report that gpujob wrote with --json")
	}
	for _, job := range r.Jobs {
		mustFail := job.Status != result.Passed && job.Status != result.Skipped && job.Status != result.KnownFailure
		if mustFail != (job.ExitStatus != result.ExitPassed) {
			return nil, diag.At(at, "the job %q has the status %q and the exit status %d, which do not go together",
				job.Name, job.Status, job.ExitStatus)
		}
	}
	return &r, nil
}

// Merge joins reports into one, which is not yet concluded. A shard that is missing or repeated is a problem in it.
func Merge(reports []*result.Report) *result.Report {
	merged := &result.Report{}
	type suite struct {
		hash  string
		count int
	}
	var suites []suite
	seen := map[suite]map[int]int{}
	for n, r := range reports {
		if n == 0 || r.Started.Before(merged.Started) {
			merged.Started = r.Started
		}
		merged.Gpujob, merged.Seconds = cmp.Or(merged.Gpujob, r.Gpujob), max(merged.Seconds, r.Seconds)
		merged.Interrupted, merged.Unlisted = merged.Interrupted || r.Interrupted, merged.Unlisted+r.Unlisted
		merged.Jobs, merged.PassedOver = append(merged.Jobs, r.Jobs...), append(merged.PassedOver, r.PassedOver...)
		for _, problem := range r.Problems {
			if !slices.Contains(merged.Problems, problem) {
				merged.Problems = append(merged.Problems, problem)
			}
		}
		if r.Shard != nil {
			s := suite{r.Shard.Suite, r.Shard.Count}
			if seen[s] == nil {
				suites, seen[s] = append(suites, s), map[int]int{}
			}
			seen[s][r.Shard.Index]++
		}
	}
	for _, s := range suites {
		merged.Problems = append(merged.Problems, diag.Problems(checkShards(seen[s], s.count, len(suites) > 1))...)
	}
	slices.Sort(merged.PassedOver)
	merged.PassedOver = slices.Compact(merged.PassedOver)
	slices.SortStableFunc(merged.Jobs, func(a, b result.Job) int {
		return cmp.Or(cmp.Compare(a.Order, b.Order), cmp.Compare(a.Repeat, b.Repeat))
	})
	return merged
}

// mostShardsNamed keeps a message about thousands of shards short.
const mostShardsNamed = 20

func checkShards(seen map[int]int, count int, severalSuites bool) error {
	var missing, repeated []string
	for index := 1; index <= count && len(missing) <= mostShardsNamed; index++ {
		if name := fmt.Sprintf("%d/%d", index, count); seen[index] == 0 {
			missing = append(missing, name)
		} else if seen[index] > 1 {
			repeated = append(repeated, name)
		}
	}
	var problems diag.List
	if len(missing) > mostShardsNamed {
		missing[mostShardsNamed] = "..."
	}
	if missing != nil {
		problem := diag.New(diag.Machine, "the report of a shard is missing: %s", strings.Join(missing, ", "))
		if severalSuites {
			problem.Hint = "the shards were not all cut from the same list of jobs into the same number of parts"
		}
		problems = append(problems, problem)
	}
	if repeated != nil {
		problems = append(problems, diag.New(diag.Machine, "the report of a shard is repeated: %s", strings.Join(repeated, ", ")))
	}
	return problems.Err()
}
