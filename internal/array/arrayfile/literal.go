package arrayfile

import (
	"errors"
	"strconv"
	"strings"
)

// literal is a value in the subset of Python that a .npy header is written in.
type literal struct {
	form  byte      // '(', '[' or '{'; '\'' for a string; 0 for a number or a word such as True
	text  string    // of a string, number or word
	items []literal // a dictionary's keys and values alternate
}

const (
	stringForm     = '\''
	deepestLiteral = 32
)

var errMalformed = errors.New("its NumPy header is malformed")

func parseLiteral(text string) (literal, error) {
	p := literalParser{text}
	value, err := p.value(0)
	if err == nil && strings.TrimSpace(p.rest) != "" {
		err = errMalformed
	}
	return value, err
}

type literalParser struct{ rest string }

// accept skips spaces, and then token if it is next.
func (p *literalParser) accept(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return found
}

func (p *literalParser) value(depth int) (literal, error) {
	if depth > deepestLiteral {
		return literal{}, errMalformed
	}
	for _, pair := range [...]string{"()", "[]", "{}"} {
		if p.accept(pair[:1]) {
			items, err := p.items(pair[1:], depth+1)
			return literal{form: pair[0], items: items}, err
		}
	}
	for _, opening := range [...]string{`'`, `"`, `u'`} { // the last is Python 2's
		if p.accept(opening) {
			return p.quoted(opening[len(opening)-1])
		}
	}
	end := strings.IndexAny(p.rest, " ,:)]}")
	if end <= 0 {
		return literal{}, errMalformed
	}
	word := p.rest[:end]
	p.rest = p.rest[end:]
	return literal{text: word}, nil
}

func (p *literalParser) items(closing string, depth int) ([]literal, error) {
	var items []literal
	for !p.accept(closing) {
		item, err := p.value(depth)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
		if !p.accept(",") && !p.accept(":") && !strings.HasPrefix(p.rest, closing) {
			return nil, errMalformed
		}
	}
	return items, nil
}

func (p *literalParser) quoted(quote byte) (literal, error) {
	var text strings.Builder
	for p.rest == "" || p.rest[0] != quote {
		letter, _, rest, err := strconv.UnquoteChar(p.rest, quote)
		if err != nil {
			return literal{}, errMalformed
		}
		text.WriteRune(letter)
		p.rest = rest
	}
	p.rest = p.rest[1:]
	return literal{form: stringForm, text: text.String()}, nil
}

// lookup returns a dictionary's value for a key, or else the zero literal.
func (l literal) lookup(key string) literal {
	for n := 0; l.form == '{' && n+1 < len(l.items); n += 2 {
		if l.items[n].text == key {
			return l.items[n+1]
		}
	}
	return literal{}
}

// extents reads a tuple of integers.
func (l literal) extents() ([]int64, error) {
	if l.form != '(' {
		return nil, errMalformed
	}
	extents := make([]int64, len(l.items))
	for n, item := range l.items {
		// A number out of range becomes the nearest int64, which is then refused by its limit.
		extent, err := strconv.ParseInt(strings.TrimSuffix(item.text, "L"), 10, 64)
		if item.form != 0 || errors.Is(err, strconv.ErrSyntax) {
			return nil, errMalformed
		}
		extents[n] = extent
	}
	return extents, nil
}
