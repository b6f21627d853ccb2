package formula

import (
	"crypto/sha256"
	"fmt"
	"io"
	"math/bits"
	"strings"

	"github.com/gpujob/gpujob/internal/array/contents"
)

// IsCostly reports whether computing the program's values takes far longer than reading its arrays and storing the result.
func (p *Program) IsCostly() bool {
	const ratio = 100
	elements := p.over.Count()
	for _, array := range p.arrays {
		elements += array.Shape.Count()
	}
	return p.work >= leastWork && p.work >= ratio*float64(elements)
}

// distinct counts the elements that differ in these positions.
func (p *Program) distinct(uses varying) float64 {
	if uses&flatIndex != 0 {
		return float64(p.over.Count())
	}
	count := 1.0
	for rest := uses & everyAxis; rest != 0; rest &= rest - 1 {
		count *= float64(p.over[bits.TrailingZeros64(uint64(rest))-1])
	}
	return count
}

// Digest stands for everything that a formula's values depend on, unless it is random or reads `actual`.
type Digest [sha256.Size]byte

// DigestOf reads all of each array in reads.
func DigestOf(e *Expr, scope *Scope, reads []Read, in *Inputs) (Digest, error) {
	hash := sha256.New()
	describe(hash, scope.Over)
	digestExpr(hash, e, scope, in)
	for _, read := range reads {
		parts, err := digestParts(in.Arrays[read.Array])
		if err != nil {
			return Digest{}, err
		}
		hash.Write(parts)
	}
	return Digest(hash.Sum(nil)), nil
}

func digestExpr(to io.Writer, e *Expr, scope *Scope, in *Inputs) {
	fmt.Fprintf(to, "(%d %q %d %d", e.Op, e.Text, e.Number.Kind, e.Number.Bits)
	if e.Op == Name {
		if array, ok := scope.Arrays[e.Text]; ok {
			describe(to, &array)
		}
		if n := lastIndex(scope.Variables, e.Text); n >= 0 {
			fmt.Fprint(to, " = ", in.Variables[n])
		}
		for name, t := range scope.Types {
			if strings.EqualFold(name, e.Text) {
				fmt.Fprint(to, " type ", name, t.Size)
			}
		}
	}
	for _, arg := range e.Args {
		digestExpr(to, arg, scope, in)
	}
	fmt.Fprint(to, ")")
}

func describe(to io.Writer, array *ArrayType) {
	fmt.Fprintln(to, " array", array.Type.Kind, array.Type.Size, []int64(array.Shape), array.Strides)
	for _, leaf := range array.Type.Leaves() {
		fmt.Fprintln(to, leaf.Path(), leaf.Kind, leaf.Offset)
	}
}

// digestParts hashes an array on all cores, in parts that do not depend on how many there are.
func digestParts(array *contents.Array) ([]byte, error) {
	const partLength = 64 * contents.Block
	count := array.Shape.Count()
	parts := (count + partLength - 1) / partLength
	digests := make([]byte, parts*sha256.Size)
	return digests, contents.Tasks(parts, func(tasks contents.Span) error {
		reader := array.Source.Open(contents.Span{First: tasks.First * partLength, End: min(tasks.End*partLength, count)})
		defer reader.Close()
		for part := tasks.First; part < tasks.End; part++ {
			hash := sha256.New()
			for first, n := range (contents.Span{First: part * partLength, End: min((part+1)*partLength, count)}).Blocks() {
				block, err := reader.Read(first, n)
				if err != nil {
					return err
				}
				hash.Write(block)
			}
			copy(digests[part*sha256.Size:], hash.Sum(nil))
		}
		return nil
	})
}
