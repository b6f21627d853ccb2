package hostcc

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// explain returns the errors in a failed compile's log.
func (b *build) explain(log string) error {
	for _, header := range regexp.MustCompile(`/include/(hip/[\w/.]+):`).FindAllStringSubmatch(log, -1) {
		if !ownHeaders().Has(header[1]) {
			return diag.At(b.request.Module.Pos, "the source includes <%s>, which the cpu device does not have", header[1]).
				WithHint("add `requires: {device: gpu}` to the job")
		}
	}
	if err := b.wanted.names.Refusals(b.wanted.blamed(log, backend.NamesFile)); err != nil {
		return err
	}
	log = inUsersWords(log)
	if !b.isLibrary() {
		return b.request.Source.Explain(backend.CompileErrors(log, b.request.Module.Pos))
	}
	written := b.request.Module.Files[0].Text
	if path, err := filepath.Abs(written); err == nil {
		log = strings.ReplaceAll(log, path+":", written+":")
	}
	return backend.CompileErrors(log, b.request.Module.Pos)
}

// inUsersWords takes out of a log what is about the prelude's insides and generated code.
func inUsersWords(log string) string {
	// What the entries get wrong follows from the source's errors before them.
	if at := regexp.MustCompile(`(?m)^<gpujob-\w+>:\S+ error`).FindStringIndex(log); at != nil && strings.Contains(log[:at[0]], " error: ") {
		log = log[:at[0]]
	}
	log = regexp.MustCompile(`(?m)(: error: ).*\bLauncher<.*$`).ReplaceAllString(log, "${1}the launch's arguments do not fit the kernel's parameters")
	log = regexp.MustCompile(`(?m)^.*: (error|note): .*(lambda\(auto:|gpujob_a\b).*\n(\s.*\n)*`).ReplaceAllString(log, "")
	// GCC calls it an error when it says why one of the prelude's overloads does not fit.
	log = regexp.MustCompile(`(?m)^.*: error: no type named 'type' in 'struct gpujob::only<.*\n(\s.*\n)*`).ReplaceAllString(log, "")
	log = regexp.MustCompile(`'[^']*gpujob::[^']*' [{(]aka ('[^']*')[})]`).ReplaceAllString(log, "$1")
	return spellTypes(strings.ReplaceAll(log, "gpujob_builtins::", ""))
}

func (b *build) explainLink(log string) error {
	var problems diag.List
	for _, match := range regexp.MustCompile("undefined (?:reference to [`']|symbol: )([^'\n]+)").FindAllStringSubmatch(log, -1) {
		problems.Add(diag.At(b.request.Module.Pos, "%s is declared and used, but not defined", spellTypes(match[1])).
			WithHint("add the file that defines it to the module's `source`"))
	}
	if len(problems) == 0 {
		return backend.CompileErrors(log, b.request.Module.Pos)
	}
	return problems.Err()
}
