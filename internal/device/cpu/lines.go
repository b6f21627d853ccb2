package cpu

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// lines finds the source of a module's instructions. The zero value knows none.
type lines struct{ data *dwarf.Data }

// readLines never fails, since a fault is worth reporting without its line.
func readLines(code []byte) lines {
	file, err := elf.NewFile(bytes.NewReader(code))
	if err != nil {
		return lines{}
	}
	data, _ := file.DWARF()
	return lines{data}
}

// usersLine returns the innermost line of the user's that the instruction at an address was compiled or inlined from.
func (l lines) usersLine(address uint64) (diag.Pos, bool) {
	if l.data == nil {
		return diag.Pos{}, false
	}
	entries := l.data.Reader()
	unit, err := entries.SeekPC(address)
	if err != nil {
		return diag.Pos{}, false
	}
	table, err := l.data.LineReader(unit)
	if err != nil || table == nil {
		return diag.Pos{}, false
	}
	own := lineAt(table, address)
	places := append(l.callSites(entries, table.Files(), address), own)
	folder, _ := unit.Val(dwarf.AttrCompDir).(string)
	for _, pos := range slices.Backward(places) {
		if pos.Line > 0 && isUsers(pos.File) {
			pos.File = strings.TrimPrefix(pos.File, folder+"/")
			return pos, true
		}
	}
	return diag.Pos{}, false
}

// lineAt reads the whole table, because its sequences are not in order.
func lineAt(table *dwarf.LineReader, address uint64) (pos diag.Pos) {
	var row dwarf.LineEntry
	for previous := (dwarf.LineEntry{EndSequence: true}); table.Next(&row) == nil; previous = row {
		if !previous.EndSequence && previous.File != nil && previous.Address <= address && address < row.Address {
			pos = diag.Pos{File: previous.File.Name, Line: previous.Line}
		}
	}
	return pos
}

// callSites returns where each function that is inlined at an address was called, outermost first.
func (l lines) callSites(entries *dwarf.Reader, files []*dwarf.LineFile, address uint64) (sites []diag.Pos) {
	for {
		entry, err := entries.Next()
		if err != nil || entry == nil || entry.Tag == dwarf.TagCompileUnit {
			return sites
		}
		if entry.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		ranges, _ := l.data.Ranges(entry) // without them it holds no address
		file, _ := entry.Val(dwarf.AttrCallFile).(int64)
		line, _ := entry.Val(dwarf.AttrCallLine).(int64)
		holds := slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= address && address < r[1] })
		if holds && file < int64(len(files)) && files[file] != nil {
			sites = append(sites, diag.Pos{File: files[file].Name, Line: int(line)})
		}
	}
}

func isUsers(file string) bool {
	others := []string{backend.ScratchPrefix, "<gpujob", "<built-in>", "/usr/include/", "/include/c++/", "/lib/gcc/", "/lib/clang/"}
	return !slices.ContainsFunc(others, func(part string) bool { return strings.Contains(file, part) })
}
