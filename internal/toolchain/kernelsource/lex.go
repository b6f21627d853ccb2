package kernelsource

import "strings"

type tokenKind uint8

const (
	endOfText tokenKind = iota
	word
	number
	literal // a string or a character
	punctuator
	unclosed // a comment or raw string that runs to the end of the text
)

// token is a preprocessing token. One from a macro's body has the place of the macro's use.
type token struct {
	text       string
	in         *inclusion
	start, end int32
	alias      int32 // for a token from a guessed macro definition: 1 + the index of that use in preprocessor.aliases
	kind       tokenKind
	spaced     bool // white space precedes it
	first      bool // it begins its line
	final      bool // it is not expanded again
}

// lexer splits text whose lines end in \n.
type lexer struct {
	text string
	at   int
	in   *inclusion
}

func lexAll(text string) []token {
	l := lexer{text: text}
	var tokens []token
	for t := l.next(); t.kind != endOfText; t = l.next() {
		tokens = append(tokens, t)
	}
	return tokens
}

func (l *lexer) next() token {
	before := l.at
	first := l.skipSpace() || before == 0
	t := token{in: l.in, start: int32(l.at), first: first, spaced: l.at > before}
	if rest := l.text[l.at:]; rest != "" {
		var size int
		t.kind, size = scan(rest)
		t.text = rest[:size]
		if t.kind != literal && spliceSize(rest[size:]) > 0 {
			t.kind, t.text, size = scanSpliced(rest)
		}
		l.at += size
	}
	t.end = int32(l.at)
	return t
}

// restOfLine appends the tokens up to the end of the logical line.
func (l *lexer) restOfLine(tokens []token) []token {
	for {
		before := l.at
		t := l.next()
		if t.first || t.kind == endOfText || t.kind == unclosed {
			l.at = before
			return tokens
		}
		tokens = append(tokens, t)
	}
}

// skipSpace passes white space and comments, and reports whether a logical line ended.
func (l *lexer) skipSpace() (newLine bool) {
	for l.at < len(l.text) {
		size := 0
		switch l.text[l.at] {
		case '\n':
			newLine, size = true, 1
		case ' ', '\t', '\f', '\v':
			size = 1
		case '\\':
			size = spliceSize(l.text[l.at:])
		case '/':
			size = commentSize(l.text[l.at:])
			l.hideEndOfFile(size)
		}
		if size == 0 {
			break
		}
		l.at += size
	}
	return newLine
}

// hideEndOfFile removes Latin-1's ÿ from a comment: NVRTC takes that byte for the end of the source.
func (l *lexer) hideEndOfFile(size int) {
	for at := l.at; at < l.at+size && l.in != nil; at++ {
		if l.text[at] == 0xFF {
			l.in.overwrite(int32(at), int32(at+1), "")
		}
	}
}

// spliceSize measures a leading line continuation. Compilers allow blanks after the backslash.
func spliceSize(text string) int {
	if text == "" || text[0] != '\\' {
		return 0
	}
	if rest := strings.TrimLeft(text[1:], " \t"); strings.HasPrefix(rest, "\n") {
		return len(text) - len(rest) + 1
	}
	return 0
}

func commentSize(text string) int {
	if strings.HasPrefix(text, "/*") {
		if end := strings.Index(text[2:], "*/"); end >= 0 {
			return end + 4
		}
	}
	if !strings.HasPrefix(text, "//") {
		return 0
	}
	size := 0
	for line := range strings.Lines(text) {
		if !strings.HasSuffix(strings.TrimRight(line, " \t\n"), `\`) {
			return size + len(strings.TrimSuffix(line, "\n"))
		}
		size += len(line)
	}
	return size
}

// scanSpliced reads a token that a line continuation may run through.
func scanSpliced(text string) (kind tokenKind, spelling string, size int) {
	const longest = 256
	var joined []byte
	var ends []int
	for at := 0; at < len(text) && len(joined) < longest && text[at] != '\n' && text[at] != ' '; {
		if splice := spliceSize(text[at:]); splice > 0 {
			at += splice
			continue
		}
		joined, ends = append(joined, text[at]), append(ends, at+1)
		at++
	}
	kind, size = scan(string(joined))
	if kind == literal || kind == unclosed { // the copy may hold only a part of it
		kind, size = scan(text)
		return kind, text[:size], size
	}
	return kind, string(joined[:size]), ends[size-1]
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' || c >= 0x80
}

// scan measures the token that text begins with.
func scan(text string) (tokenKind, int) {
	switch c := text[0]; {
	case isDigit(c) || c == '.' && len(text) > 1 && isDigit(text[1]):
		return number, numberSize(text)
	case isWordByte(c):
		return scanWord(text)
	case c == '"' || c == '\'':
		return literal, quotedSize(text)
	case strings.HasPrefix(text, "/*"):
		return unclosed, len(text)
	}
	if len(text) >= 3 {
		switch text[:3] {
		case "<<<", "<<=", ">>=", "...", "->*", "<=>":
			return punctuator, 3
		}
	}
	if len(text) >= 2 {
		switch text[:2] {
		case "::", "->", "##", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", ".*",
			"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
			return punctuator, 2
		}
	}
	return punctuator, 1
}

func numberSize(text string) int {
	size := 1
	for ; size < len(text); size++ {
		c, before := text[size], text[size-1]|0x20
		exponentSign := (c == '+' || c == '-') && (before == 'e' || before == 'p')
		separator := c == '\'' && size+1 < len(text) && isWordByte(text[size+1])
		if !isWordByte(c) && c != '.' && !exponentSign && !separator {
			break
		}
	}
	return size
}

// scanWord measures an identifier, or a literal with a prefix.
func scanWord(text string) (tokenKind, int) {
	size := 1
	for size < len(text) && isWordByte(text[size]) {
		size++
	}
	if size == len(text) || text[size] != '"' && text[size] != '\'' {
		return word, size
	}
	switch text[:size] {
	case "L", "u", "U", "u8":
		return literal, size + quotedSize(text[size:])
	case "R", "LR", "uR", "UR", "u8R":
		const longestDelimiter = 16
		delimiter, _, ok := strings.Cut(text[size+1:min(size+2+longestDelimiter, len(text))], "(")
		if !ok || text[size] != '"' {
			break
		}
		closing := ")" + delimiter + `"`
		if end := strings.Index(text, closing); end >= 0 {
			return literal, end + len(closing)
		}
		return unclosed, len(text)
	}
	return word, size
}

// quotedSize measures a literal. One that is not closed, like an apostrophe in an #error, ends with its line.
func quotedSize(text string) int {
	for size := 1; size < len(text); size++ {
		switch text[size] {
		case '\\':
			size += max(spliceSize(text[size:])-1, 1)
		case '\n':
			return size
		case text[0]:
			return size + 1
		}
	}
	return len(text)
}

// spell writes tokens so that they would be read back as the same tokens.
func spell(tokens []token) string {
	var text strings.Builder
	for n, t := range tokens {
		if n > 0 && (t.spaced || wouldJoin(tokens[n-1].text, t.text)) {
			text.WriteByte(' ')
		}
		text.WriteString(t.text)
	}
	return text.String()
}

func wouldJoin(left, right string) bool {
	if left == "" || left == ">>" && right == ">" {
		return false
	}
	_, size := scan(left + right)
	return size > len(left) || left == "/" && strings.HasPrefix(right, "/")
}
