package loader

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gopkg.in/yaml.v3"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/planner"
)

// everyKey uses each key of the format, with a value that is not its default.
const everyKey = `
version: 1
name: all
description: Every key.
tags: [t]
params: {N: {cpu: 4}}
matrix: {M: [1, 2], case: [{K: 1}], exclude: M == 1}
tune: [M]
types: {pair: {a: f32, b: {type: i8, count: 2}}}
requires: {device: [cpu], memory: 1GiB, warp_size: 32, features: [textures], devices: 2}
health: {max_temperature: 90, max_corrected_errors: 1, throttled: false, full_link: true, wrong_result: machine}
seed: 1
timeout: 1s
known_failure: {cpu: reason}
buffers:
  x: {type: f32, count: N, init: i}
  y: {type: f32, shape: [2, 2], init: [[1, 2], [3, 4]]}
  z: {file: z.safetensors, key: z}
  p: {type: pair, count: 1, init: {b: [1, 2]}}
  rows: {type: f32, shape: [2, 2], pitch: 16, init: 0}
  columns: {type: f32, shape: [2, 2], strides: [1, 2], init: 0}
  image: {type: u8, shape: [2, 2], memory: array, init: 0}
  h: {type: f32, count: 1, device: 1, memory: pinned, init: 0}
  made: {type: f32, count: 4, python: "k.py:f", args: [1], as: torch}
views:
  tiles: {tensor_map: made, box: [4], swizzle: 32}
  t: {texture: image, filter: linear, address: wrap, normalized: true, as_float: true, layered: true}
  s: {surface: image, layered: true}
modules:
  a: {asm: k.s}
  m:
    source: [k.hip]
    code: int x;
    defines: {A: 1}
    include: [inc]
    options: {cpu: [-O1]}
    fma: false
    extract: false
    compiler: offline
    globals: {g: {type: i32, symbol: "ns::g"}}
  v: {ir: k.ll, variants: [{device: cpu, binary: k.co}]}
  w: {ir: k.ll}
  b: {binary: k.co}
  tri: {triton: k.json}
  lib: {library: k.so}
steps:
  - name: first
    timeout: 2s
    device: 1
    if: x[0] == 0
    let: {n: 2}
    write: {x: n}
  - launch:
      kernel: k
      module: m
      block: [1, 1]
      grid: 1
      shared: 4
      args: [x, {s: [i8(1)]}]
      via: extra
      offsets: [0, 8]
      at_most: {registers: 1, shared_bytes: 1, local_bytes: 1}
      bench: {bytes: 1, flops: 1, max_time: 1s, min_bandwidth: 1GB/s, min_flops: 1GFLOP/s, min_peak_share: 1}
  - launch: {kernel: k, module: m, block: 1, threads: 1}
  - call: {function: f, module: lib, args: [x], returns: 1}
  - exec: {command: [ref], in: [x], out: [y]}
  - copy: {from: rows, to: y, from_at: [0, 1], to_at: [1, 0], extent: [1, 1]}
  - memset: {to: x, value: 1, at: 1}
  - together:
      - {name: one, device: 0, stream: s, priority: normal, launch: {kernel: k, module: m, block: 1, grid: 2, cooperative: true, cluster: 2}}
      - {stream: s, after: [one], callback: {function: f, module: lib, args: [h]}}
    via: capture
    prints: {matches: text, count: 1}
  - {compile: m, fails: {cause: compile, says: text}}
  - unload: m
  - swap: [x, y]
  - save: {x: x.npy}
  - {for: "k in [1]", during: 1s, steps: [{write: {g: k}}]}
  - for: k in range(2)
    until: k
    bench: {cache: warm, against: launch k, min_speedup: 2}
    steps: [{write: {g: k}}]
  - verify:
      - x: {equals: 1, atol: 1, rtol: 1, ulp: 1, outliers: 1, where: i, sample: 1, explain: text}
      - x: {equals: 1, bits: true, unordered: true}
      - x: {equals: 1, norm: 1, round: false}
      - x: {holds: "actual[i]"}
      - x: {of: sum(actual), equals: 1}
      - x: {file: x.npy, golden: true}
      - z: {file: z.safetensors, key: z}
`

func inFolderOfEveryKey(t *testing.T) *yaml.Node {
	t.Helper()
	inFolder(t, "k.hip", "k.ll", "k.co", "k.so", "k.s", "k.py", "k.ttir", "k.cubin")
	writeFile(t, "k.json", `{"name": "k", "target": {"backend": "cuda", "warp_size": 32}, "num_warps": 4, "shared": 0}`)
	const header = `{"z":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}`
	writeFile(t, "z.safetensors", string([]byte{byte(len(header)), 0, 0, 0, 0, 0, 0, 0})+header+"\x01")
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(everyKey), &document); err != nil {
		t.Fatal(err)
	}
	return document.Content[0]
}

func loadNode(t *testing.T, root *yaml.Node) *File {
	t.Helper()
	text, err := yaml.Marshal(root)
	if err != nil {
		t.Fatal(err)
	}
	return loadText(string(text))
}

// eachValue visits each value under a node, with its key if it has one.
func eachValue(parent *yaml.Node, visit func(key string, value *yaml.Node)) {
	for n, child := range parent.Content {
		switch {
		case parent.Kind == yaml.SequenceNode:
			visit("", child)
		case n%2 == 1:
			visit(parent.Content[n-1].Value, child)
		}
		eachValue(child, visit)
	}
}

// schemaKeys returns the keys that a part of the schema describes, and checks that each is explained.
func schemaKeys(t *testing.T, part schemaPart, keys map[string]bool) {
	for key := range part.part("properties") {
		keys[key] = true
		described := part.part("properties").part(key)
		if described["description"] == nil {
			described = described.target()
		}
		if described["description"] == nil || described.example(key) == "" {
			t.Errorf("the schema has no description or no example for %q", key)
		}
	}
	for key := range part {
		if inner := part.part(key); inner != nil {
			schemaKeys(t, inner, keys)
		}
	}
}

func manualPage(t *testing.T, page string) string {
	t.Helper()
	text, err := os.ReadFile("../../../docs/" + page)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// manualKeys returns the keys in the first column of a page's tables of keys.
func manualKeys(text string) map[string]bool {
	keys := map[string]bool{}
	for _, table := range regexp.MustCompile(`(?m)^\| key\b.*\n((?:\|.*\n)+)`).FindAllStringSubmatch(text, -1) {
		for row := range strings.Lines(table[1]) {
			for _, key := range regexp.MustCompile("`(\\w+)`").FindAllStringSubmatch(strings.Split(row, "|")[1], -1) {
				keys[key[1]] = true
			}
		}
	}
	return keys
}

func TestSchemaLoaderAndManualHaveTheSameKeys(t *testing.T) {
	inSchema := map[string]bool{}
	schemaKeys(t, schemaRoot(), inSchema)
	expect(t, "the keys of docs/job-format.md", manualKeys(manualPage(t, "job-format.md")), inSchema)
	for page, definition := range map[string]string{"modules.md": "module", "checks.md": "rule"} {
		text := manualPage(t, page)
		for key := range keysOf(definition) {
			if !strings.Contains(text, "`"+key+"`") && !strings.Contains(text, "`"+key+":") {
				t.Errorf("docs/%s does not explain %q", page, key)
			}
		}
		for key := range manualKeys(text) {
			if !inSchema[key] {
				t.Errorf("docs/%s has the key %q, and the schema does not", page, key)
			}
		}
	}

	// The loader reads a key if another value for it gives another outcome.
	root := inFolderOfEveryKey(t)
	type outcome struct {
		Plan *plan.Job
		Tags []string
	}
	outcomeOf := func() outcome {
		job := loadNode(t, root).Jobs[0]
		made, _ := job.Plan(assumed(t, "cpu")) // a refusal is an outcome too
		return outcome{made, job.Tags}
	}
	original := outcomeOf()
	if original.Plan == nil {
		t.Fatal(mistakesOf(t, loadNode(t, root)))
	}
	read := map[string]bool{"description": true} // it is for people
	eachValue(root, func(key string, value *yaml.Node) {
		for len(value.Content) > 0 {
			value = value.Content[len(value.Content)-1]
		}
		saved := *value
		*value = yaml.Node{Kind: yaml.ScalarNode, Value: "1e15"}
		if inSchema[key] && !read[key] && !cmp.Equal(outcomeOf(), original, cmpopts.IgnoreTypes(diag.Pos{})) {
			read[key] = true
		}
		*value = saved
	})
	expect(t, "the keys that the loader reads", slices.Sorted(maps.Keys(read)), slices.Sorted(maps.Keys(inSchema)))
}

// TestSchemaAsEditorsUseIt gives it numbers and booleans, and counts its choices among words, as the loader does not.
func TestSchemaAsEditorsUseIt(t *testing.T) {
	for text, valid := range map[string]bool{
		everyKey: true,
		strings.Replace(everyKey, "via: extra", "via: $VIA", 1):  true,
		strings.Replace(everyKey, "via: extra", "x-via: [1]", 1): true,
		strings.Replace(everyKey, "via: extra", "via: other", 1): false,
		strings.Replace(everyKey, "fma: false", "fma: 2", 1):     false,
	} {
		var job any
		if err := yaml.Unmarshal([]byte(text), &job); err != nil {
			t.Fatal(err)
		}
		if err := jobSchema().Validate(job); (err == nil) != valid {
			t.Errorf("got %#v, want valid to be %v", err, valid)
		}
	}
}

// TestEveryFormEverywhere puts each form of value in each place. The planner passes over what the schema refuses, so
// between them they must accept the job whole or say what is wrong with it.
func TestEveryFormEverywhere(t *testing.T) {
	root := inFolderOfEveryKey(t)
	var forms yaml.Node
	if err := yaml.Unmarshal([]byte(`[~, x, [], {}, [[x]], {x: x}, [{x: ""}]]`), &forms); err != nil {
		t.Fatal(err)
	}
	eachValue(root, func(key string, value *yaml.Node) {
		saved := *value
		for n, form := range forms.Content[0].Content {
			*value = *form
			for _, mistake := range mistakesOf(t, loadNode(t, root)) {
				if mistake.Message == planner.PassedOver || mistake.Pos.Line == 0 || strings.Contains(mistake.Error(), "<nil>") {
					t.Errorf("form %d for %q on line %d: %v", n, key, saved.Line, mistake)
				}
			}
		}
		*value = saved
	})
}
