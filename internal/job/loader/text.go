package loader

import (
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"unicode"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

const (
	// dirMark stands for $dir, which only the player knows. No job can hold this byte.
	dirMark = "\x00"
	// mostSubstituted bounds the text that params which name one another can make.
	mostSubstituted = 16 << 20
)

// textUse is what text is for, which decides how a number is put into it.
type textUse uint8

const (
	asText textUse = iota
	asFormula
)

// splice is a place where substitution changed a text.
type splice struct {
	from, fromEnd int // in the text as written
	to, toEnd     int // in the result
}

// substitute replaces each $NAME and ${NAME} of a scalar. locate gives the place in the file of a byte of the result.
func (p *planner) substitute(n *node, use textUse) (text string, locate func(int) diag.Pos, ok bool) {
	if !p.is(n, yamldoc.Scalar) {
		return "", nil, false
	}
	written := n.Locator()
	if !strings.Contains(n.Text, "$") {
		return n.Text, written, true
	}
	var result strings.Builder
	var splices []splice
	ok = true
	for rest := n.Text; rest != "" && !p.flooded(); {
		plain, _, _ := strings.Cut(rest, "$")
		result.WriteString(plain)
		if rest = rest[len(plain):]; rest != "" {
			from := len(n.Text) - len(rest)
			value, length, known := p.reference(rest, use, written(from))
			splices = append(splices, splice{from, from + length, result.Len(), result.Len() + len(value)})
			result.WriteString(value)
			rest, ok = rest[length:], ok && known
		}
	}
	return result.String(), func(offset int) diag.Pos { return written(unspliced(splices, offset)) }, ok
}

func unspliced(splices []splice, offset int) int {
	after, _ := slices.BinarySearchFunc(splices, offset+1, func(s splice, target int) int { return s.to - target })
	switch {
	case after == 0:
		return offset
	case offset < splices[after-1].toEnd:
		return splices[after-1].from
	}
	return splices[after-1].fromEnd + offset - splices[after-1].toEnd
}

// reference returns the value and the length of the reference with which text begins.
func (p *planner) reference(text string, use textUse, at diag.Pos) (value string, length int, ok bool) {
	name := text[1 : 1+identifierLength(text[1:])]
	length = 1 + len(name)
	switch {
	case strings.HasPrefix(text, "$$"):
		return "$", 2, true
	case strings.HasPrefix(text, "${"):
		name = text[2 : 2+identifierLength(text[2:])]
		if length = 3 + len(name); name == "" || !strings.HasPrefix(text[length-1:], "}") {
			p.fail(at, `"${" must be followed by a param's name and "}"`).hint("write $$ for a dollar sign")
			return "", 2, false
		}
	case name == "":
		return "$", 1, true
	}
	value, ok = p.valueOf(name, use, at)
	if p.substituted += len(value); p.substituted > mostSubstituted {
		if p.substituted-len(value) <= mostSubstituted {
			p.fail(at, "params put more than the limit of 16 MiB of text into the job")
		}
		return "", length, false
	}
	return value, length, ok
}

var builtInTexts = []string{"arch", "device", "dir", "job"}

func (p *planner) valueOf(name string, use textUse, at diag.Pos) (string, bool) {
	if used := p.params[name]; used != nil {
		if value := p.param(used, at); value != nil {
			return value.spelling(use), true
		}
		return "", false
	}
	switch name {
	case "arch":
		return p.device().Arch, true
	case "device":
		return strings.ReplaceAll(p.device().ID, ":", "-"), true
	case "dir":
		return dirMark, true
	case "job":
		if p.job.Name == "" {
			p.fail(at, "$job cannot be part of the job's own name")
		}
		return fitForPath(p.job.Name), p.job.Name != ""
	}
	mistake := p.unknown(plan.Name{Text: name, Pos: at}, "param", append(p.paramNames(), builtInTexts...))
	stem, _, _ := strings.Cut(name, "_")
	switch other := p.declared[name].what; {
	case other != "":
		mistake.Hint = fmt.Sprintf("%s is %s, and only a param can follow $", name, other)
	case p.params[stem] != nil:
		mistake.Hint = fmt.Sprintf("write ${%s}%s to end the name early", stem, name[len(stem):])
	default:
		mistake.Hint += "\nwrite $$ for a dollar sign"
	}
	return "", false
}

// fitForPath turns "job[T=float,N=7]" into "job_T=float_N=7". Where more than that changes, a hash keeps names apart.
func fitForPath(name string) string {
	plain := strings.NewReplacer("[", "_", ",", "_", "]", "").Replace(name)
	fit := strings.TrimLeft(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._=+-", r) {
			return r
		}
		return '_'
	}, plain), ".-")
	const longest = 200
	if fit == plain && len(fit) <= longest {
		return fit
	}
	hash := fnv.New32a()
	hash.Write([]byte(name))
	return fmt.Sprintf("%s_%08x", strings.ToValidUTF8(fit[:min(len(fit), longest)], ""), hash.Sum32())
}

// word returns a scalar's text with its params put in. It may be empty.
func (p *planner) word(n *node) (string, bool) {
	text, _, ok := p.substitute(n, asText)
	return text, ok && p.withoutDir(text, n)
}

func (p *planner) withoutDir(text string, n *node) bool {
	if strings.Contains(text, dirMark) {
		p.fail(n.Pos(), "$dir has a value only in the `command` of an `exec`")
		return false
	}
	return true
}

// text is word for a value that may not be empty.
func (p *planner) text(n *node) (string, bool) {
	text, ok := p.word(n)
	if text = strings.TrimSpace(text); ok && text == "" {
		p.fail(n.Pos(), "the value is empty")
	}
	return text, ok && text != ""
}

func (p *planner) name(n *node) (plan.Name, bool) {
	text, ok := p.text(n)
	if !ok {
		return plan.Name{}, false
	}
	return plan.Name{Text: text, Pos: n.Pos()}, true
}

// dollarHint is for a word that names a param where its value was meant.
func (p *planner) dollarHint(word, otherwise string) string {
	if p.params[word] != nil {
		return fmt.Sprintf("write $%s to use the param's value", word)
	}
	return otherwise
}

// choice returns the word that a key chooses; the first if it is left out.
func (p *planner) choice(entry yamldoc.Entry, words ...string) (string, bool) {
	if entry.Key == nil {
		return words[0], true
	}
	text, ok := p.single(entry)
	if ok && slices.Contains(words, strings.ToLower(text)) {
		return strings.ToLower(text), true
	}
	if ok {
		hint := "the choices are: " + strings.Join(words, ", ")
		if nearest, ok := diag.Nearest(text, words); ok {
			hint = fmt.Sprintf("did you mean %q?\n%s", nearest, hint)
		}
		p.fail(entry.Value.Pos(), "`%s` cannot be %q", entry.Key.Text, text).hint("%s", p.dollarHint(text, hint))
	}
	return words[0], false
}

// single is text for the keys whose form the schema leaves to be judged here.
func (p *planner) single(entry yamldoc.Entry) (string, bool) {
	if kind := entry.Value.Kind; kind == yamldoc.List || kind == yamldoc.Mapping {
		p.fail(entry.Value.Pos(), "`%s` must be a single value, not %s", entry.Key.Text, formNames[kind])
	}
	return p.text(entry.Value)
}

// flagWords has 1 and 0 since those are what a param that is true or false comes to.
var flagWords = map[string]bool{"true": true, "false": false, "1": true, "0": false}

func (p *planner) flag(entry yamldoc.Entry, absent bool) bool {
	if entry.Key == nil {
		return absent
	}
	text, ok := p.single(entry)
	value, isFlag := flagWords[strings.ToLower(text)]
	if ok && !isFlag {
		p.fail(entry.Value.Pos(), "`%s` must be true or false, not %q", entry.Key.Text, text).hint("%s", p.dollarHint(text, ""))
	}
	return value
}
