package loader

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

const (
	mostCombinations = 10_000    // that are all made into jobs
	mostCandidates   = 1_000_000 // of a Space
)

// combination is params with their values, in the order written.
type combination []yamldoc.Entry

func (c combination) names() []string {
	var names []string
	for _, entry := range c {
		names = append(names, entry.Key.Text)
	}
	return names
}

func (c combination) index(name string) int {
	return slices.IndexFunc(c, func(entry yamldoc.Entry) bool { return entry.Key.Text == name })
}

// String is what follows a job's name: "[T=float,N=1023]".
func (c combination) String() string {
	if len(c) == 0 {
		return ""
	}
	settings := make([]string, len(c))
	for n, entry := range c {
		settings[n] = entry.Key.Text + "=" + entry.Value.Text
	}
	return "[" + strings.Join(settings, ",") + "]"
}

// matrix is a document's matrix, with --set worked in.
type matrix struct {
	axes    axes
	tuned   []bool   // for each axis
	names   []string // of the params that it sets
	exclude *yamldoc.Node
	picked  bool // --set gave one of its params
	broken  bool
}

func (d *document) readMatrix() matrix {
	node := d.root.Find("matrix")
	m := matrix{exclude: node.Value.Get("exclude"), broken: node.Value != nil && node.Value.Kind != yamldoc.Mapping}
	keys := map[string]*yamldoc.Node{}
	axisOf := map[string]int{} // by its key, and by each of its params
	for _, entry := range node.Value.Pairs() {
		if entry.Key.Text == "exclude" {
			continue
		}
		axis := d.readAxis(entry)
		if len(axis) == 0 {
			m.broken = true
			axis = []combination{{{Key: entry.Key, Value: &yamldoc.Node{}}}}
		}
		for _, key := range d.paramsOf(axis) {
			if first, repeated := keys[key.Text]; repeated {
				d.report(diag.At(key.Pos(), "the matrix sets %q twice: it is on line %d already", key.Text, first.Pos().Line))
			}
			keys[key.Text], m.names = key, append(m.names, key.Text)
			axisOf[key.Text] = len(m.axes)
			if value, isSet := d.setting(key.Text); isSet {
				axis, m.picked = pick(axis, yamldoc.Entry{Key: key, Value: value}), true
			}
		}
		if _, isParam := keys[entry.Key.Text]; !isParam {
			axisOf[entry.Key.Text] = len(m.axes)
		}
		m.axes = append(m.axes, axis)
	}
	m.tuned = d.readTune(&m, axisOf)
	return m
}

// readTune says which axes `tune` names. Without it, all are tuned.
func (d *document) readTune(m *matrix, axisOf map[string]int) []bool {
	tune := d.root.Get("tune")
	tuned := slices.Repeat([]bool{tune == nil}, len(m.axes))
	for _, name := range tune.Elements() {
		text := os.Expand(name.Text, d.plainParam)
		if axis, found := axisOf[text]; found {
			tuned[axis] = true
			continue
		}
		hint := diag.Suggest(text, "params of the matrix", m.names)
		if len(m.names) == 0 || d.root.Get("params").Get(text) != nil {
			hint = "list the values to try there, as in matrix: {" + text + ": [32, 64, 128]}"
		}
		if name.Is(yamldoc.Scalar) && !m.broken && !d.doubtful[text] {
			d.report(diag.At(name.Pos(), "cannot tune %q: it is not in `matrix`", text).WithHint("%s", hint))
		}
	}
	return tuned
}

// plainParam is what $NAME stands for before there is a combination or a device.
func (d *document) plainParam(name string) string {
	value := d.root.Get("params").Get(name)
	if !value.Is(yamldoc.Scalar) {
		return "$" + name
	}
	return cmp.Or(d.options.Set[name], value.Text)
}

// checkSize holds the matrix to its limits, which are wider if its tuned axes are not to be expanded.
func (d *document) checkSize(unexpanded bool) {
	key := d.root.Find("matrix").Key
	switch tuned, others := d.matrix.split(); {
	case !unexpanded && d.matrix.axes.count() > mostCombinations:
		mistake := diag.At(key.Pos(), "the matrix has more than the limit of 10,000 combinations")
		if tuned.count() <= mostCandidates && others.count() <= mostCombinations {
			mistake.Hint = "`gpujob tune --budget` can search it, and --tuned then plays only the winners"
		}
		d.report(mistake)
	case tuned.count() > mostCandidates:
		d.report(diag.At(key.Pos(), "the tuned params have more than the limit of 1,000,000 combinations"))
	case others.count() > mostCombinations:
		d.report(diag.At(key.Pos(), "the params that are not tuned have more than the limit of 10,000 combinations"))
	}
}

func (d *document) report(mistake *diag.Error) {
	if len(d.mistakes) < yamldoc.MostErrors {
		d.mistakes = append(d.mistakes, mistake)
	}
}

// setting returns the value that --set gives a param.
func (d *document) setting(name string) (*yamldoc.Node, bool) {
	text, isSet := d.options.Set[name]
	if !isSet {
		return nil, false
	}
	return yamldoc.Outside("--set "+name+"="+text, text), true
}

func (d *document) readAxis(entry yamldoc.Entry) []combination {
	var axis []combination
	seen := map[string]bool{}
	for _, item := range entry.Value.Items {
		value := combination{{Key: entry.Key, Value: item}}
		if item.Kind == yamldoc.Mapping {
			value = item.Entries
		}
		switch name := value.String(); {
		case (item.Kind == yamldoc.Mapping) != (entry.Value.Items[0].Kind == yamldoc.Mapping):
			if item.Kind != yamldoc.Broken && entry.Value.Items[0].Kind != yamldoc.Broken {
				d.report(diag.At(item.Pos(), "the values of %q must be all mappings or all single values", entry.Key.Text))
			}
			d.doubt(item)
		case seen[name] && item.Kind != yamldoc.Broken && !item.Damaged:
			d.report(diag.At(item.Pos(), "%q has the value %s twice", entry.Key.Text, item))
		default:
			seen[name], axis = true, append(axis, value)
		}
	}
	return axis
}

// paramsOf returns a key for each param of an axis. One that some values leave out needs a default in `params`.
func (d *document) paramsOf(axis []combination) []*yamldoc.Node {
	var keys []*yamldoc.Node
	uses := map[string]int{}
	for _, value := range axis {
		for _, entry := range value {
			uses[entry.Key.Text]++
			if uses[entry.Key.Text] == 1 {
				keys = append(keys, entry.Key)
			}
		}
	}
	for _, key := range keys {
		switch fallback := d.root.Get("params").Find(key.Text).Key; {
		case fallback != nil && uses[key.Text] == len(axis):
			d.report(diag.At(key.Pos(), "%q is declared in both `matrix` and `params` (line %d)", key.Text, fallback.Pos().Line).
				WithHint("remove one of the two"))
		case fallback == nil && uses[key.Text] < len(axis):
			d.report(diag.At(key.Pos(), "only some values of this list set %q", key.Text).
				WithHint("set it in each of them, or give it a default in `params`"))
			d.doubtful[key.Text] = true
		}
	}
	return keys
}

// pick keeps the values of an axis that have a setting. If none has, they all get it.
func pick(axis []combination, setting yamldoc.Entry) []combination {
	var having, changed []combination
	seen := map[string]bool{}
	for _, value := range axis {
		at := value.index(setting.Key.Text)
		if at >= 0 && sameValue(value[at].Value.Text, setting.Value.Text) {
			having = append(having, value)
		}
		value = slices.Clone(value)
		if at >= 0 {
			value[at] = setting
		} else {
			value = append(value, setting)
		}
		if name := value.String(); !seen[name] {
			seen[name], changed = true, append(changed, value)
		}
	}
	if len(having) > 0 {
		return having
	}
	return changed
}

// sameValue holds 1e-3 and 0.001 for one value, but not 2 and 2.0, which divide differently.
func sameValue(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return a == b || errX == nil && errY == nil && x == y && strings.ContainsAny(a, ".e") && strings.ContainsAny(b, ".e")
}

// axes has the values of each key of a matrix. Its combinations are numbered in the order written, the last key fastest.
type axes [][]combination

// count is the number of combinations, or some number beyond every limit.
func (a axes) count() int {
	count := 1
	for _, axis := range a {
		count = min(count*len(axis), mostCandidates+1)
	}
	return count
}

// values returns the value of each axis in combination n.
func (a axes) values(n int) []combination {
	values := make([]combination, len(a))
	for at, axis := range slices.Backward(a) {
		values[at], n = axis[n%len(axis)], n/len(axis)
	}
	return values
}

func (a axes) first(most int) []combination {
	all := make([]combination, min(a.count(), most))
	for n := range all {
		all[n] = slices.Concat(a.values(n)...)
	}
	return all
}

func (m *matrix) split() (tuned, others axes) {
	for n, axis := range m.axes {
		if m.tuned[n] {
			tuned = append(tuned, axis)
		} else {
			others = append(others, axis)
		}
	}
	return tuned, others
}

// join is the reverse of split, for one value of each axis.
func (m *matrix) join(tuned, others []combination) (c combination) {
	for _, isTuned := range m.tuned {
		if isTuned {
			c, tuned = append(c, tuned[0]...), tuned[1:]
		} else {
			c, others = append(c, others[0]...), others[1:]
		}
	}
	return c
}
