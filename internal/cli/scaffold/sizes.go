package scaffold

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The sizes are awkward on purpose. None is a multiple of a warp, of a vector or of another, so a missing bound, a wrong tail
// or two sizes in each other's place will show.
const (
	awkwardSide  = 33
	awkwardCount = awkwardSide * awkwardSide
	usualBlock   = 256
)

var awkwardSides = [3]int{45, 37, 11}

// geometry is the sizes of a launch, as the job spells them.
type geometry struct {
	threads, block string
	blockThreads   int
	size           string            // a buffer's `count` or `shape`, with the key
	count          string            // its elements
	arguments      map[string]string // the params of the kernel's sizes, by the kernel's names for them
	row            string            // the elements from one row to the next
}

func (p parameter) isInteger() bool {
	return p.pointers == 0 && p.element.layout != nil && p.element.layout.Kind.IsInteger()
}

// What the names of parameters suggest.
const (
	sizeName   = `^(n|n[xyz])$|num|len|size|count|elem|total|width|height|depth|rows|cols|columns|dim`
	strideName = `^ld.?$|stride|pitch`
	offsetName = `offset|start|begin|first`
	indexName  = `ind(ex|ices)|idx|(^|_)ids?$|offset|ptr|label|target|token|perm|^` + unnamed
)

var axisNames = [3]string{`^w$|width|col|x$`, `^h$|height|row|y$`, `depth|z$`}

func (p parameter) isNamed(pattern string) bool {
	return regexp.MustCompile("(?i)" + pattern).MatchString(p.name)
}

// sizes returns the parameters that say how large the kernel's arrays are.
func (l *launch) sizes() []parameter {
	integers := slices.DeleteFunc(slices.Clone(l.parameters), func(p parameter) bool { return !p.isInteger() || p.element.layout.Size == 1 })
	return slices.DeleteFunc(integers, func(p parameter) bool {
		isSize := p.isNamed(sizeName) || p.role.Bounds || p.role.Indexes || strings.HasPrefix(p.name, unnamed)
		return !isSize || p.role.Axis == 0 && (p.isNamed(strideName) || p.isNamed(offsetName))
	})
}

func (l *launch) chooseGeometry() {
	l.geometry = geometry{arguments: map[string]string{}, row: "1"}
	if sizes := l.sizes(); l.axes > 1 {
		l.chooseGrid(sizes)
	} else {
		l.chooseLine(sizes)
	}
}

// chooseLine is for a kernel that uses only x.
func (l *launch) chooseLine(sizes []parameter) {
	const wholeBlocks, shortOfBlock = 5, 5
	g := &l.geometry
	g.blockThreads = usualBlock
	for l.maxThreads > 0 && g.blockThreads > l.maxThreads {
		g.blockThreads /= 2
	}
	g.block = strconv.Itoa(g.blockThreads)
	isMatrix := len(sizes) > 1 && slices.ContainsFunc(sizes, func(p parameter) bool { return p.role.Indexes || p.role.Axis == 0 && !p.role.Bounds })
	switch {
	case isMatrix && len(sizes) == 2:
		g.count = l.sizeParam(sizes[0], strconv.Itoa(awkwardSides[1])) + " * " + l.sizeParam(sizes[1], strconv.Itoa(awkwardSides[0]))
		g.row = g.arguments[sizes[1].name]
	case isMatrix:
		g.count, g.row = l.countParam(awkwardCount), strconv.Itoa(awkwardSide)
	case len(sizes) == 0 && l.oneBlock:
		g.count = l.countParam(g.blockThreads)
	case len(sizes) == 0: // the kernel cannot know where to stop
		g.count = l.countParam(wholeBlocks * usualBlock)
	default:
		count := awkwardCount
		if l.oneBlock {
			count = max(g.blockThreads-shortOfBlock, 1)
		}
		g.count = l.countParam(count)
		l.sizeParam(sizes[max(slices.IndexFunc(sizes, func(p parameter) bool { return p.role.Axis == 1 }), 0)], g.count)
	}
	g.threads, g.size = g.count, "count: "+g.count
	if l.oneBlock {
		g.threads = g.block
	}
	for _, p := range sizes {
		l.sizeParam(p, strconv.Itoa(awkwardSide))
	}
}

// chooseGrid is for a kernel that uses y, and perhaps z.
func (l *launch) chooseGrid(sizes []parameter) {
	g := &l.geometry
	block := [][]int{{16, 16}, {8, 8, 4}}[l.axes-2]
	for g.blockThreads = usualBlock; l.maxThreads > 0 && g.blockThreads > l.maxThreads; g.blockThreads /= 2 {
		block[slices.Index(block, slices.Max(block))] /= 2
	}
	var threads, blocks []string
	for axis, at := range assignAxes(sizes, l.axes) {
		side := awkwardSides[axis]
		if l.oneBlock {
			side = max(block[axis]-axis-1, 1)
		} else if len(sizes) != l.axes { // as in a matrix product, whose buffers have different pairs of them
			side = awkwardSide
		}
		switch {
		case at >= 0:
			threads = append(threads, l.sizeParam(sizes[at], strconv.Itoa(side)))
		case len(sizes) > 0:
			threads = append(threads, l.sizeParam(sizes[0], strconv.Itoa(side)))
		case l.oneBlock:
			threads = append(threads, strconv.Itoa(block[axis]))
		default:
			threads = append(threads, strconv.Itoa(3*block[axis]))
		}
		blocks = append(blocks, strconv.Itoa(block[axis]))
	}
	for _, p := range sizes {
		l.sizeParam(p, strconv.Itoa(awkwardSide))
	}
	g.threads, g.block, g.row = "["+strings.Join(threads, ", ")+"]", "["+strings.Join(blocks, ", ")+"]", threads[0]
	slices.Reverse(threads)
	g.size, g.count = "shape: ["+strings.Join(threads, ", ")+"]", strings.Join(threads, " * ")
}

// assignAxes returns the index of each axis's size, or -1: the one that the body compares with it, or else one named for it.
func assignAxes(sizes []parameter, axes int) []int {
	chosen := slices.Repeat([]int{-1}, axes)
	tests := []func(p parameter, axis int) bool{
		func(p parameter, axis int) bool { return p.role.Axis == axis+1 },
		func(p parameter, axis int) bool { return p.isNamed(axisNames[axis]) },
		func(parameter, int) bool { return true },
	}
	for _, fits := range tests {
		for axis := range chosen {
			for n, p := range sizes {
				if chosen[axis] < 0 && !slices.Contains(chosen, n) && fits(p, axis) {
					chosen[axis] = n
				}
			}
		}
	}
	return chosen
}

// countParam returns the param for buffers of that many elements.
func (l *launch) countParam(count int) string {
	comment := "elements in each buffer: an awkward number, so that a missing bound shows"
	if count%2 == 0 {
		comment = "elements in each buffer: whole blocks, as the kernel is told no size"
	}
	return l.param(countName, fmt.Sprint(count), comment)
}

// sizeParam returns the param for one of the kernel's sizes. The first value that it is given stands.
func (l *launch) sizeParam(p parameter, value string) string {
	if l.arguments[p.name] == "" && p.name == value {
		l.arguments[p.name] = value
	} else if l.arguments[p.name] == "" {
		l.arguments[p.name] = l.param(p.name, value, p.declaration)
	}
	return l.arguments[p.name]
}

// otherValue guesses a scalar that is no size.
func (l *launch) otherValue(p parameter) string {
	switch kind := p.element.layout.Kind; {
	case strings.HasPrefix(p.element.name, "$"):
		return "3"
	case kind.IsFloat():
		return "1.5"
	case !kind.IsInteger():
		return "true"
	case p.isNamed(strideName):
		return l.row
	case p.isNamed(offsetName) && p.role.Indexes:
		return "0"
	}
	return "3"
}
