package formula

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
)

// parseNumber reads a number token.
func parseNumber(text string, pos diag.Pos) (dtype.Number, error) {
	lower := strings.ToLower(text)
	floatMarks := ".ef"
	if isHex(lower) {
		floatMarks = ".p"
	}
	if strings.ContainsAny(lower, floatMarks) {
		digits, single := strings.CutSuffix(lower, "f")
		kind := dtype.F64
		if single {
			kind = dtype.F32
		}
		v, err := strconv.ParseFloat(digits, 8*kind.Size())
		return dtype.Float(v), numberError(err, text, kind.String(), pos)
	}
	digits := strings.TrimRight(lower, "ul")
	suffix := lower[len(digits):]
	if len(digits) > 1 && digits[0] == '0' && (isDigit(digits[1]) || digits[1] == '_') {
		plain := strings.TrimLeft(digits[:len(digits)-1], "0_") + digits[len(digits)-1:]
		return dtype.Number{}, diag.At(pos, "%s is ambiguous: a leading 0 means octal in C, and decimal elsewhere", brief(text)).
			WithHint("write %s, or 0o%[1]s for octal", brief(plain))
	}
	v, err := strconv.ParseUint(digits, 0, 64)
	switch suffix {
	case "u", "ul", "ull", "lu", "llu":
		return dtype.Uint(v), numberError(err, text, "64 bits", pos)
	case "", "l", "ll":
	default:
		err = strconv.ErrSyntax
	}
	if v > math.MaxInt64 {
		return dtype.Uint(v), numberError(err, text, "64 bits", pos)
	}
	return dtype.Int(int64(v)), numberError(err, text, "64 bits", pos)
}

func numberError(err error, text, room string, pos diag.Pos) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, strconv.ErrRange):
		return diag.At(pos, "%s is too large for %s", brief(text), room)
	}
	return diag.At(pos, "%q is not a number", brief(text)).
		WithHint("numbers look like 42, 0xFF, 1_000_000, 1u, 1e-6 or 1.618f, and a product needs its *")
}

// negative returns the literal for a minus sign before a number token, unless that number is unsigned. The least i64
// counts as signed, though its digits alone are not.
func negative(n dtype.Number, text string) (dtype.Number, bool) {
	if n.Kind == dtype.F64 {
		return dtype.Float(-n.Float()), true
	}
	return dtype.Int(-int64(n.Bits)), n.Bits <= 1<<63 && !strings.ContainsAny(text, "uU")
}

// brief keeps a generated word from flooding a message.
func brief(text string) string {
	const longest = 60
	if len(text) > longest {
		return text[:longest] + "..."
	}
	return text
}
