package diag

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	longestCompared = 256 // bounds the quadratic distance on generated names
	mostListed      = 24
)

// Nearest returns the candidate that name is probably a misspelling of.
func Nearest(name string, candidates []string) (string, bool) {
	if len(name) > longestCompared {
		return "", false
	}
	best, bestDistance := "", len(name)/3+2
	for _, candidate := range slices.Sorted(slices.Values(candidates)) {
		if len(candidate) > longestCompared {
			continue
		}
		distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(candidate))
		if distance == 2 && sortedLetters(name) == sortedLetters(candidate) {
			distance = 1 // two letters swapped are one slip
		}
		if distance < bestDistance && distance < max(len(name), len(candidate)) {
			best, bestDistance = candidate, distance
		}
	}
	return best, best != ""
}

func sortedLetters(name string) string {
	letters := []rune(strings.ToLower(name))
	slices.Sort(letters)
	return string(letters)
}

// Suggest returns a hint for an unknown name: its nearest match, or else the candidates under
// their plural, such as "kernels". It is empty if there are none.
func Suggest(name, plural string, candidates []string) string {
	if nearest, ok := Nearest(name, candidates); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if len(candidates) == 0 {
		return ""
	}
	listed := slices.Sorted(slices.Values(candidates))
	if len(listed) > mostListed {
		listed = append(listed[:mostListed], "...")
	}
	return fmt.Sprintf("the %s are: %s", plural, strings.Join(listed, ", "))
}
