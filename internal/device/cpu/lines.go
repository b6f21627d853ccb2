package cpu

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device/cpu/manifest"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// lines finds the source of a module's instructions. The zero value knows none.
type lines struct {
	data     *dwarf.Data
	linkedAt uint64
}

// readLines never fails, since a fault is worth reporting without its line.
func readLines(module *manifest.File) lines {
	file, err := elf.NewFile(bytes.NewReader(module.ELF))
	if err != nil {
		return lines{}
	}
	data, _ := file.DWARF()
	return lines{data, module.LinkedAt}
}

// samePlace reports whether two instructions are copies of one piece of the user's source.
func (l lines) samePlace(pc, otherPC uint64) bool {
	pos, found := l.usersPlace(pc)
	other, _ := l.usersPlace(otherPC)
	return found && pos == other
}

// usersPlace returns the innermost place in the user's source that an instruction was compiled or inlined from. As in the
// runtime, the instruction is named by an offset in the module that is just past its start.
func (l lines) usersPlace(pc uint64) (diag.Pos, bool) {
	address := l.linkedAt + pc - 1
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
			pos = diag.Pos{File: previous.File.Name, Line: previous.Line, Column: previous.Column}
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
		column, _ := entry.Val(dwarf.AttrCallColumn).(int64)
		holds := slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= address && address < r[1] })
		if holds && file < int64(len(files)) && files[file] != nil {
			sites = append(sites, diag.Pos{File: files[file].Name, Line: int(line), Column: int(column)})
		}
	}
}

func isUsers(file string) bool {
	others := []string{backend.ScratchPrefix, "<gpujob", "<built-in>", "/usr/include/", "/include/c++/", "/lib/gcc/", "/lib/clang/"}
	return !slices.ContainsFunc(others, func(part string) bool { return strings.Contains(file, part) })
}
