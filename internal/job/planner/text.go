package planner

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
func (r *paramReader) substitute(n *node, use textUse) (text string, locate func(int) diag.Pos, ok bool) {
	if !r.Is(n, yamldoc.Scalar) {
		return "", nil, false
	}
	written := n.Locator()
	if !strings.Contains(n.Text, "$") {
		return n.Text, written, true
	}
	var result strings.Builder
	var splices []splice
	ok = true
	for rest := n.Text; rest != "" && !r.flooded(); {
		plain, _, _ := strings.Cut(rest, "$")
		result.WriteString(plain)
		rest = rest[len(plain):]
		if rest != "" {
			from := len(n.Text) - len(rest)
			value, length, known := r.reference(rest, use, written(from))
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
func (r *paramReader) reference(text string, use textUse, at diag.Pos) (value string, length int, ok bool) {
	name := text[1 : 1+identifierLength(text[1:])]
	length = 1 + len(name)
	switch {
	case strings.HasPrefix(text, "$$"):
		return "$", 2, true
	case strings.HasPrefix(text, "${"):
		name = text[2 : 2+identifierLength(text[2:])]
		length = 3 + len(name)
		if name == "" || !strings.HasPrefix(text[length-1:], "}") {
			r.Fail(at, `"${" must be followed by a param's name and "}"`).Hint("write $$ for a dollar sign")
			return "", 2, false
		}
	case name == "":
		return "$", 1, true
	}
	value, ok = r.valueOf(name, use, at)
	r.substituted += len(value)
	if r.substituted > mostSubstituted {
		if r.substituted-len(value) <= mostSubstituted {
			r.Fail(at, "params put more than the limit of 16 MiB of text into the job")
		}
		return "", length, false
	}
	return value, length, ok
}

var builtInTexts = []string{"arch", "device", "dir", "job"}

func (r *paramReader) valueOf(name string, use textUse, at diag.Pos) (string, bool) {
	if used := r.params[name]; used != nil {
		if value := r.param(used, at); value != nil {
			return value.spelling(use), true
		}
		return "", false
	}
	switch name {
	case "arch":
		return r.device().Arch, true
	case "device":
		return strings.ReplaceAll(r.device().ID, ":", "-"), true
	case "dir":
		return dirMark, true
	case "job":
		if r.job.Name == "" {
			r.Fail(at, "$job cannot be part of the job's own name")
		}
		return fitForPath(r.job.Name), r.job.Name != ""
	}
	mistake := r.unknown(plan.Name{Text: name, Pos: at}, "param", append(r.paramNames(), builtInTexts...))
	stem, _, _ := strings.Cut(name, "_")
	switch other := r.declared[name].what; {
	case other != "":
		mistake.Hint = fmt.Sprintf("%s is %s, and only a param can follow $", name, other)
	case r.params[stem] != nil:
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
func (r *paramReader) word(n *node) (string, bool) {
	text, _, ok := r.substitute(n, asText)
	return text, ok && r.withoutDir(text, n)
}

func (r *paramReader) withoutDir(text string, n *node) bool {
	if strings.Contains(text, dirMark) {
		r.Fail(n.Pos(), "$dir has a value only in the `command` of an `exec`")
		return false
	}
	return true
}

// Text is word for a value that may not be empty.
func (r *paramReader) Text(n *node) (string, bool) {
	text, ok := r.word(n)
	text = strings.TrimSpace(text)
	if ok && text == "" {
		r.Fail(n.Pos(), "the value is empty")
	}
	return text, ok && text != ""
}

// Name is Text with its place.
func (r *paramReader) Name(n *node) (plan.Name, bool) {
	text, ok := r.Text(n)
	if !ok {
		return plan.Name{}, false
	}
	return plan.Name{Text: text, Pos: n.Pos()}, true
}

// dollarHint is for a word that names a param where its value was meant.
func (r *paramReader) dollarHint(word, otherwise string) string {
	if r.params[word] != nil {
		return fmt.Sprintf("write $%s to use the param's value", word)
	}
	return otherwise
}

// Choice returns the word that a key chooses; the first if it is left out.
func (r *paramReader) Choice(entry yamldoc.Entry, words ...string) (string, bool) {
	if entry.Key == nil {
		return words[0], true
	}
	text, ok := r.single(entry)
	if ok && slices.Contains(words, strings.ToLower(text)) {
		return strings.ToLower(text), true
	}
	if ok {
		hint := "the choices are: " + strings.Join(words, ", ")
		if nearest, ok := diag.Nearest(text, words); ok {
			hint = fmt.Sprintf("did you mean %q?\n%s", nearest, hint)
		}
		r.Fail(entry.Value.Pos(), "`%s` cannot be %q", entry.Key.Text, text).Hint("%s", r.dollarHint(text, hint))
	}
	return words[0], false
}

// single is text for the keys whose form the schema leaves to be judged here.
func (r *paramReader) single(entry yamldoc.Entry) (string, bool) {
	if kind := entry.Value.Kind; kind == yamldoc.List || kind == yamldoc.Mapping {
		r.Fail(entry.Value.Pos(), "`%s` must be a single value, not %s", entry.Key.Text, kind)
	}
	return r.Text(entry.Value)
}

// flagWords has 1 and 0 since those are what a param that is true or false comes to.
var flagWords = map[string]bool{"true": true, "false": false, "1": true, "0": false}

// Flag reads true or false.
func (r *paramReader) Flag(entry yamldoc.Entry, absent bool) bool {
	if entry.Key == nil {
		return absent
	}
	text, ok := r.single(entry)
	value, isFlag := flagWords[strings.ToLower(text)]
	if ok && !isFlag {
		r.Fail(entry.Value.Pos(), "`%s` must be true or false, not %q", entry.Key.Text, text).Hint("%s", r.dollarHint(text, ""))
	}
	return value
}

// CommandWord reads a word of a command, as the pieces between its uses of $dir.
func (r *paramReader) CommandWord(n *node) ([]string, bool) {
	word, _, ok := r.substitute(n, asText)
	return strings.Split(word, dirMark), ok
}
