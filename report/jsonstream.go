package report

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// Package json holds the whole text of a value, several times over, and a report may have a mebibyte of output in each of
// its steps. So the lists of jobs and of steps are walked here, and package json is given all the rest.

// jsonWriter writes the bytes that an indenting json.Encoder would. It keeps its first error for the end.
type jsonWriter struct {
	w       *bufio.Writer
	encoder *json.Encoder // into text
	text    *bytes.Buffer
	indent  string
	err     error
}

func newJSONWriter(w io.Writer) *jsonWriter {
	text := &bytes.Buffer{}
	encoder := json.NewEncoder(text)
	encoder.SetEscapeHTML(false)
	return &jsonWriter{w: bufio.NewWriter(w), encoder: encoder, text: text}
}

// encode's text lasts until the next call.
func (j *jsonWriter) encode(value any) []byte {
	j.text.Reset()
	j.encoder.SetIndent(j.indent, " ")
	j.err = cmp.Or(j.err, j.encoder.Encode(value))
	return bytes.TrimSuffix(j.text.Bytes(), []byte("\n"))
}

func (j *jsonWriter) write(text []byte) { _, _ = j.w.Write(text) } // Flush returns the error

func (j *jsonWriter) value(value any) { j.write(j.encode(value)) }

// object writes a struct whose list of that key is empty, with the elements that element writes in that list.
func (j *jsonWriter) object(value any, key string, count int, element func(n int)) {
	if count == 0 {
		j.value(value)
		return
	}
	outer, line := j.indent, "\n"+j.indent+" "
	opening := []byte(line + `"` + key + `": [`) // no string has a line break, and a deeper key has more spaces
	before, after, _ := bytes.Cut(j.encode(value), opening)
	j.write(before)
	j.write(opening)
	after, j.indent = bytes.Clone(after), outer+"  "
	for n := range count {
		if n > 0 {
			j.write([]byte(","))
		}
		j.write([]byte(line + " "))
		element(n)
	}
	j.indent = outer
	j.write(append([]byte(line), after...))
}

func (j *jsonWriter) end() error {
	j.write([]byte("\n"))
	return cmp.Or(j.err, j.w.Flush())
}

var errNotWhole = errors.New("not whole JSON")

// jsonReader reads as json.Unmarshal would. It stops at its first error, and keeps that for the end.
type jsonReader struct {
	decoder *json.Decoder
	misfit  bool // some value was of the wrong type, and was passed over
	err     error
}

func (j *jsonReader) note(err error) {
	if _, isMisfit := errors.AsType[*json.UnmarshalTypeError](err); isMisfit {
		j.misfit = true
	} else {
		j.err = cmp.Or(j.err, err)
	}
}

func (j *jsonReader) token() json.Token {
	token, err := j.decoder.Token()
	j.note(err)
	return token
}

func (j *jsonReader) value(into any) { j.note(j.decoder.Decode(into)) }

// each calls member for every member of the next value, and reports whether that began with the given bracket.
func (j *jsonReader) each(bracket json.Delim, member func()) bool {
	first := j.token()
	if first == bracket {
		for j.err == nil && j.decoder.More() {
			member()
		}
		j.token()
		return true
	}
	j.misfit = j.misfit || first != nil
	nesting := map[json.Token]int{json.Delim('['): 1, json.Delim('{'): 1, json.Delim(']'): -1, json.Delim('}'): -1}
	for depth := nesting[first]; depth > 0 && j.err == nil; {
		depth += nesting[j.token()]
	}
	return false
}

// object reads a struct, and leaves the value of one key to readKey.
func (j *jsonReader) object(into any, key string, readKey func()) {
	var others [][]byte
	j.each('{', func() {
		name, _ := j.token().(string)
		if strings.EqualFold(name, key) {
			readKey()
			return
		}
		var value json.RawMessage
		j.value(&value)
		quoted, _ := json.Marshal(name) // any string can be
		others = append(others, slices.Concat(quoted, []byte(":"), value))
	})
	if j.err == nil && json.Unmarshal(slices.Concat([]byte("{"), bytes.Join(others, []byte(",")), []byte("}")), into) != nil {
		j.misfit = true
	}
}

func readList[T any](j *jsonReader, element func(*T)) []T {
	list := []T{}
	isList := j.each('[', func() {
		list = append(list, *new(T))
		element(&list[len(list)-1])
	})
	if !isList {
		return nil
	}
	return list
}

func (j *jsonReader) end() error {
	if j.err == nil {
		_, err := j.decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		j.err = cmp.Or(err, fmt.Errorf("%w: more follows its end", errNotWhole))
	}
	if errors.Is(j.err, io.EOF) || errors.Is(j.err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("%w: unexpected end of JSON input", errNotWhole)
	}
	if _, isSyntax := errors.AsType[*json.SyntaxError](j.err); isSyntax {
		return fmt.Errorf("%w: %w", errNotWhole, j.err)
	}
	return j.err
}
