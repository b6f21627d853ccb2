package kernelsource

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// omission is something that kept code names and that was left out.
type omission struct {
	name    string
	hint    string
	feature *diag.Error // for an overload that was declared deleted
	called  *diag.Error // for a host function that is only declared, whose name then has its scopes
}

func (r *search) omissions() []omission {
	var omissions []omission
	for _, d := range r.declarations {
		switch {
		case d.deleted != nil:
			omissions = append(omissions, omission{name: d.name(), feature: d.deleted})
		case d.bodiless || d.standIn != "":
			name := d.qualified(d.symbol())
			omissions = append(omissions, omission{name: name, called: errorAt(d.nameToken(),
				"a kernel calls %s, which is a host function", name).WithHint("mark it __device__")})
		case !d.named || d.in.isSide || d.parent != nil && !d.parent.kept || slices.ContainsFunc(r.byName[d.name()], isKept):
		case d.isHostFunction():
			omissions = append(omissions, omission{name: d.name(), hint: fmt.Sprintf(
				"%s at %s is a host function, and was left out: mark it __device__", d.name(), d.nameToken().pos())})
		case d.isHostVariable():
			for _, name := range d.names {
				omissions = append(omissions, omission{name: name, hint: fmt.Sprintf(
					"%s at %s is a host variable, and was left out: mark it __device__ or constexpr", name, d.nameToken().pos())})
			}
		}
	}
	return omissions
}

// Explain returns the compiler's errors about the unit, with hints where leaving something out may be their cause.
// If the kernels turn out to call an overload that cannot run, it returns the one line that says so.
func (u *Unit) Explain(err error) error {
	if err == nil || diag.ClassOf(err) != diag.Job {
		return err
	}
	var explained diag.List
	mentionedMissing := len(u.Missing) == 0
	for _, original := range diag.All(err) {
		problem := *original
		words := wordsOf(problem.Message)
		hint := ""
		for _, o := range u.omissions {
			switch {
			case o.feature != nil && slices.Contains(words, "deleted") && (o.name == operatorName || slices.Contains(words, o.name)):
				return o.feature
			case o.called != nil && isUnresolved(problem.Message, o.name):
				problem = *o.called
			case o.feature == nil && o.called == nil && quotes(problem.Message, o.name):
				hint = o.hint
			}
		}
		if hint == "" && !mentionedMissing && saysUnknown(words) {
			hint, mentionedMissing = missingHint(u.Missing), true
		}
		if hint != "" {
			problem.Hint = strings.TrimPrefix(problem.Hint+"\n"+hint, "\n")
		}
		explained = append(explained, &problem)
	}
	return explained
}

// WhyRefused says what may have kept the compiler from finding a kernel or a global, given its name without any
// scopes and the compiler's complaint. It is certain if the name is under a false condition.
func (u *Unit) WhyRefused(name, complaint string) (reason string, certain bool) {
	if reason := u.hidden[name]; reason != "" {
		return reason, true
	}
	words := wordsOf(complaint)
	if len(u.Missing) > 0 && saysUnknown(words) {
		return missingHint(u.Missing), false
	}
	return "", false
}

// isUnresolved reports whether a message is that of a linker, which has no body for the named function.
func isUnresolved(message, name string) bool {
	symbol, found := strings.CutPrefix(message, "Unresolved extern function ")
	function, _, _ := strings.Cut(message, " is declared and used")
	if found {
		function = demangle.Filter(strings.Trim(symbol, "'"), demangle.NoParams, demangle.NoTemplateParams)
	}
	function = strings.ReplaceAll(function, " ", "")
	return function == name || strings.HasPrefix(function, name+"(")
}

func wordsOf(message string) []string {
	return strings.FieldsFunc(message, func(c rune) bool { return c >= 0x80 || !isWordByte(byte(c)) })
}

// quotes reports whether a compiler's message has name between any compiler's quotation marks.
func quotes(message, name string) bool {
	return strings.Contains(message, "'"+name+"'") || strings.Contains(message, `"`+name+`"`) || strings.Contains(message, "‘"+name+"’")
}

// saysUnknown reports whether a compiler's message is about a name that it does not know.
func saysUnknown(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return listed(" declared undeclared undefined unknown name named member incomplete ", word)
	})
}

// MissingHeaders lists the headers, the standard ones aside, that were left out. One of them might have defined a macro
// that a kernel tests.
func (u *Unit) MissingHeaders() []string {
	own, _ := sortOut(u.Missing)
	return own
}

func sortOut(missing []plan.Name) (own, standard []string) {
	for _, header := range missing {
		if !strings.Contains(header.Text, ".") || listed(hostHeaders, header.Text) {
			standard = append(standard, header.Text)
		} else if !slices.Contains(own, header.Text) {
			own = append(own, header.Text)
		}
	}
	return own, standard
}

func missingHint(missing []plan.Name) string {
	const mostNamed = 6
	own, standard := sortOut(missing)
	if len(own) == 0 {
		return "device code cannot use these headers, which were left out: " + strings.Join(slices.Compact(standard), ", ")
	}
	advice := "give its folder under `include`"
	if slices.ContainsFunc(own, isTorchHeader) {
		advice += ", or for PyTorch's set GPUJOB_PYTHON to a Python that has it"
	}
	if len(own) > mostNamed {
		own = append(own[:mostNamed], "...")
	}
	return "these headers were not found: " + strings.Join(own, ", ") + "; if the kernels need one, " + advice
}
