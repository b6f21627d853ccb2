package formula

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	numberToken
	nameToken
	symbolToken // an operator, a bracket, or a character that has no place in a formula
)

type token struct {
	kind   tokenKind
	text   string
	offset int
}

// pairs are the symbols of two characters, with those that only other languages have.
var pairs = []string{"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "**", "//", "/*", "<>", "=<", "=>", "->"}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool { return isDigit(c) || c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

// scan returns the first token at or after offset.
func scan(text string, offset int) token {
	rest := strings.TrimLeft(text[offset:], " \t\r\n")
	offset = len(text) - len(rest)
	switch {
	case rest == "":
		return token{endToken, "", len(strings.TrimRight(text, " \t\r\n"))}
	case isDigit(rest[0]) || len(rest) > 1 && rest[0] == '.' && isDigit(rest[1]):
		return token{numberToken, rest[:numberLength(rest)], offset}
	case isWordByte(rest[0]):
		length := 1
		for length < len(rest) && isWordByte(rest[length]) {
			length++
		}
		return token{nameToken, rest[:length], offset}
	}
	for _, pair := range pairs {
		if strings.HasPrefix(rest, pair) {
			return token{symbolToken, pair, offset}
		}
	}
	_, length := utf8.DecodeRuneInString(rest)
	return token{symbolToken, rest[:length], offset}
}

// numberLength takes in all the letters that follow a number, so that "3x" is one bad number.
func numberLength(text string) int {
	exponent := byte('e')
	if isHex(text) {
		exponent = 'p'
	}
	for n := 1; n < len(text); n++ {
		c := text[n]
		if isSign := (c == '+' || c == '-') && text[n-1]|0x20 == exponent; !isSign && !isWordByte(c) && c != '.' {
			return n
		}
	}
	return len(text)
}

func isHex(text string) bool { return len(text) > 1 && text[0] == '0' && text[1]|0x20 == 'x' }

// foreignSyntax says how to write what other languages spell with these tokens.
var foreignSyntax = map[string]string{
	"**":  "there is no power operator: write pow(x, y), or 1 << n for a power of two",
	"//":  "/ divides integers to an integer, and formulas have no comments",
	"/*":  "formulas have no comments",
	"=":   "to compare, write ==",
	"<>":  "write != for \"not equal\"",
	"=<":  "write <=",
	"=>":  "write >=",
	"->":  "write A[j].field for a field",
	";":   "a formula is one expression, with no semicolon",
	"{":   "group with ( and )",
	"$":   "inside a formula a param needs no $",
	"and": "write && for Python's \"and\"",
	"or":  "write || for Python's \"or\"",
	"not": "write ! for Python's \"not\", and put the formula in quotes if it begins with that",
	"if":  "write select(condition, a, b) for Python's \"a if condition else b\"",
	"for": "\"for\" belongs inside a reduction, once: sum(sum(... for c in range(C)) for r in range(R))",
}

// lookalikes are the characters that word processors and web pages put in place of operators.
var lookalikes = map[rune]string{
	'−': "-", '×': "*", '·': "*", '⋅': "*", '∗': "*", '÷': "/", '∕': "/", '≤': "<=", '≥': ">=", '≠': "!=", 'π': "pi", '∞': "inf",
}

// strayCharacter names a character that belongs in no formula, and says what to type for it.
func strayCharacter(r rune) (what, fix string) {
	plain := norm.NFKC.String(string(r))
	switch {
	case r == '"' || r == '\'' || r == '`':
		return "a quote", "formulas hold no text; YAML's quotes go around the whole formula"
	case r < utf8.RuneSelf && unicode.IsPrint(r):
		return "", ""
	case unicode.Is(unicode.Quotation_Mark, r):
		return "a typographic (smart) quote", "YAML takes only plain quotes: \" or '"
	case r == '\u00A0' || r == '\u202F':
		return "a non-breaking space", "type a plain space in its place"
	case unicode.IsSpace(r) || !unicode.IsGraphic(r):
		return "an invisible character", "delete it, or type a plain space in its place"
	case r == '−' || unicode.Is(unicode.Pd, r):
		return "a Unicode minus sign or dash", "type - in its place"
	case lookalikes[r] != "":
		return "a Unicode symbol", "type " + lookalikes[r] + " in its place"
	case len(plain) == 1 && !unicode.Is(unicode.No, r):
		return "a Unicode lookalike", "type " + plain + " in its place"
	}
	return "a character outside ASCII", "names are made of the letters a to z and A to Z, digits and _"
}
