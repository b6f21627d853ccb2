package cli

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/gpujob/gpujob/internal/testenv"
)

var gpujobCommand = regexp.MustCompile(`(?m)^(exec )?gpujob `)

func scriptsIn(node *yaml.Node) (scripts []string) {
	if gpujobCommand.MatchString(node.Value) {
		scripts = append(scripts, node.Value)
	}
	for _, child := range node.Content {
		scripts = append(scripts, scriptsIn(child)...)
	}
	return scripts
}

// parseScript runs a script in a shell, as the last of four shards, and gives its gpujob's arguments to the real flags.
// It returns the subcommand, its --device and its --shard.
func parseScript(t *testing.T, script string) string {
	shell := exec.Command("sh", "-euc", gpujobCommand.ReplaceAllString(script, `printf '%s\n' `))
	shell.Dir, shell.Env = t.TempDir(), []string{"SHARD=4", "CI_NODE_INDEX=4", "CI_NODE_TOTAL=4", "JOB_COMPLETION_INDEX=3", "RUN=1"}
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v: %s", script, err, output)
	}
	command, args, err := (&app{}).rootCommand().Find(strings.Split(strings.TrimSpace(string(output)), "\n"))
	if err == nil {
		err = command.ParseFlags(args)
	}
	if err == nil {
		err = command.ValidateArgs(command.Flags().Args())
	}
	if err != nil {
		t.Fatalf("%s: %v", script, err)
	}
	return strings.Join(append([]string{command.Name()}, given(command.Flags(), "device", "shard")...), " ")
}

func TestTheCIExamplesUseTheRealFlags(t *testing.T) {
	page, err := os.ReadFile(testenv.Path("docs", "ci.md"))
	if err != nil {
		t.Fatal(err)
	}
	find := func(pattern string) [][]string {
		return regexp.MustCompile(pattern).FindAllStringSubmatch(string(page), -1)
	}
	var pipelines []string
	for _, block := range find("(?ms)^```yaml\n(.*?)^```") {
		var document yaml.Node
		if err := yaml.Unmarshal([]byte(block[1]), &document); err != nil {
			t.Fatalf("%v in\n%s", err, block[1])
		}
		for _, script := range scriptsIn(&document) {
			pipelines = append(pipelines, parseScript(t, script))
		}
	}
	const shard = "run --device=gpu --shard=4/4"
	if want := []string{shard, "report", shard, "report", shard}; !slices.Equal(pipelines, want) {
		t.Errorf("the pipelines run %q, want %q", pipelines, want)
	}
	for _, line := range find("(?m)(?:^|`)(gpujob [^`\n]+)") {
		if parsed := parseScript(t, line[1]); parsed == "run" || parsed == "bench" {
			t.Errorf("%s names no device", line[1])
		}
	}
}
