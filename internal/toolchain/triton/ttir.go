package triton

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
)

// function is the kernel in a .ttir.
type function struct {
	params []irParam
	body   string // and whatever follows it
}

// irParam is a parameter as the IR writes it: %n: i32 {tt.divisibility = 16 : i32} loc("n").
type irParam struct {
	name, typeName string
	attributes     map[string]int64
}

var (
	functionHead = regexp.MustCompile(`(?m)^\s*tt\.func public @"?([^\s"(]+)"?\(`)
	paramForm    = regexp.MustCompile(`(?s)^%([\w.$-]+)\s*:\s*(\S.*?)\s*(\{.*?\})?\s*(?:loc\(.*)?$`)
	attribute    = regexp.MustCompile(`([\w.]+)\s*=\s*(\d+)`)
)

func readFunction(path, name string) (*function, error) {
	data, err := readText(path)
	if err != nil {
		return nil, err
	}
	text := string(data)
	head := functionHead.FindStringSubmatchIndex(text)
	if head == nil {
		return nil, diag.At(diag.Pos{File: path}, "the file is not Triton's IR: it has no `tt.func public`").WithHint(copyAgain)
	}
	if found := text[head[2]:head[3]]; found != name {
		return nil, diag.At(positionOf(path, data, head[2]), "this is the kernel %s, and the JSON beside it is for %s", found, name).WithHint(copyAgain)
	}
	f := &function{}
	for at := head[1]; ; at++ {
		length := itemLength(text[at:])
		if length < 0 {
			return nil, diag.At(positionOf(path, data, head[1]-1), "the list of the kernel's parameters does not end").WithHint(copyAgain)
		}
		item := strings.TrimSpace(text[at : at+length])
		if parts := paramForm.FindStringSubmatch(item); parts != nil {
			f.params = append(f.params, irParam{parts[1], parts[2], attributesOf(parts[3])})
		} else if item != "" || f.params != nil {
			return nil, diag.At(positionOf(path, data, at+strings.Index(text[at:], item)), "parameter %d is not of the form %%name: type", len(f.params)+1)
		}
		if at += length; text[at] != ',' {
			f.body = text[at:]
			return f, nil
		}
	}
}

const copyAgain = "copy the kernel's whole folder from Triton's cache again"

// itemLength returns how far it is to the comma or bracket that ends the first item of a list, or -1.
func itemLength(list string) int {
	depth, inString := 0, false
	for n := 0; n < len(list); n++ {
		switch c := list[n]; {
		case inString && c == '\\':
			n++
		case inString || c == '"':
			inString = inString != (c == '"')
		case depth == 0 && (c == ',' || c == ')'):
			return n
		case strings.IndexByte("([{<", c) >= 0:
			depth++
		case strings.IndexByte(")]}>", c) >= 0:
			depth--
		}
	}
	return -1
}

func attributesOf(text string) map[string]int64 {
	attributes := map[string]int64{}
	for _, pair := range attribute.FindAllStringSubmatch(text, -1) {
		attributes[pair[1]], _ = strconv.ParseInt(pair[2], 10, 64) // too many digits give the greatest number
	}
	return attributes
}
