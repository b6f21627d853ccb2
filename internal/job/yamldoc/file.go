package yamldoc

import (
	"errors"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/userfile"
)

// MostErrors is how many mistakes are worth looking for in one file.
const MostErrors = 100

// longestQuoted keeps the lines of generated files out of messages and reports.
const longestQuoted = 2000

// File is a YAML file that has been read.
type File struct {
	Documents []Document // without the empty ones
	// Err says why the file cannot be read or parsed. It then has no documents.
	Err error
	// Mended says that the file parses only with some of its documents' mistakes set aside.
	Mended bool

	page *page // as it was saved
}

// Document is one document of a file.
type Document struct {
	Root     *Node
	Mistakes diag.List
}

// Read reads and parses a file.
func Read(path string) *File {
	data, err := userfile.Read(path, mostBytes)
	switch {
	case errors.Is(err, userfile.ErrTooLarge):
		return tooLarge(path)
	case err != nil:
		return &File{page: newPage(path, ""), Err: diag.At(diag.Pos{File: path}, "cannot read the file: %v", err)}
	}
	return Parse(path, data)
}

func tooLarge(path string) *File {
	problem := diag.At(diag.Pos{File: path}, "the file is larger than the limit of 16 MiB").WithHint(useFiles)
	return &File{page: newPage(path, ""), Err: problem}
}

// Parse parses the contents of the file at path.
func Parse(path string, data []byte) *File {
	if len(data) > mostBytes {
		return tooLarge(path)
	}
	f := &File{page: newPage(path, "")}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		f.Err = diag.At(diag.Pos{File: path}, "cannot decode the file: %v", err)
		return f
	}
	f.page = newPage(path, strings.ReplaceAll(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "\r", "\n"))
	f.Err = checkCharacters(f.page)
	if f.Err == nil {
		f.Err = f.parse()
	}
	return f
}

func (f *File) parse() error {
	if err := checkDensity(f.page); err != nil {
		return err
	}
	mended, mistakes := mendTypography(f.page)
	reader := syntaxReader{saved: f.page, page: mended, mistakes: mistakes, budget: rereadBudget}
	roots, ok := reader.read()
	if !ok {
		return reader.mistakes.Err()
	}
	if err := checkSize(f.page.path, roots); err != nil {
		return err
	}
	f.Mended = len(reader.mistakes) > 0
	c := converter{saved: f.page, page: reader.page}
	for _, root := range roots {
		if !isEmpty(root) {
			c.mistakes = nil
			node := c.convert(root, inBlock)
			f.Documents = append(f.Documents, Document{node, c.mistakes})
		}
	}
	if len(f.Documents) == 0 {
		return reader.mistakes.Err()
	}
	for _, mistake := range reader.mistakes {
		n := len(f.Documents) - 1
		for n > 0 && int(f.Documents[n].Root.line) > mistake.Pos.Line {
			n--
		}
		f.Documents[n].Mistakes = append(f.Documents[n].Mistakes, mistake)
	}
	return nil
}

// Quote returns copies of the problems in err. Those that lie in this file get their Source, and a note of any
// character on that line which is not what it looks like.
func (f *File) Quote(err error) diag.List {
	var quoted diag.List
	for _, problem := range diag.All(err) {
		copied := *problem
		if copied.Pos.File == f.page.path && copied.Pos.Line > 0 && copied.Source == "" {
			line := f.page.line(copied.Pos.Line)
			if copied.Pos.Column < longestQuoted {
				copied.Source = diag.Printable(line[:skipRunes(line, longestQuoted)])
			}
			noteLookalike(&copied)
		}
		quoted = append(quoted, &copied)
	}
	return quoted
}
