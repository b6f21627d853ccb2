// Package suite finds jobs, chooses among them, and queues them over devices.
package suite

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/loader"
	"github.com/gpujob/gpujob/internal/suite/outputs"
	"github.com/gpujob/gpujob/result"
)

// Selection says which jobs to take. The zero value takes all.
type Selection struct {
	Set        map[string]string
	Unexpanded bool // see loader.Options
	Winners    *loader.Winners
	Tags       []string // a job needs one of them
	Only, Skip []*regexp.Regexp
	Shard      int // from 1
	Shards     int // 0: no sharding
}

// Entry is a job of a suite.
type Entry struct {
	*loader.Job
	Order      int  // among the jobs of all shards
	SharesFile bool // its file has other jobs
}

// Suite is the jobs to run.
type Suite struct {
	Entries    []Entry
	PassedOver []string
	Shard      *result.Shard
	Set        map[string]string
	Flags      []string  // others that a command needs to load the same jobs
	Problems   diag.List // such as a folder that cannot be read, whose jobs are then unknown
}

type jobFile struct {
	path  string
	named bool // it was asked for by name, and so must be a job
	*loader.File
}

// Find loads the jobs in files and under folders. It fails if it finds none, or if none has a param that is set.
func Find(paths []string, selection Selection) (*Suite, error) {
	s := &Suite{Set: selection.Set}
	if selection.Shards != 0 && (selection.Shard < 1 || selection.Shard > selection.Shards) {
		return s, diag.New(diag.Job, "there is no shard %d of %d", selection.Shard, selection.Shards)
	}
	files := s.listFiles(paths)
	var loading errgroup.Group
	loading.SetLimit(runtime.GOMAXPROCS(0))
	for _, file := range files {
		loading.Go(func() error {
			file.File = load(file.path, loader.Options{Set: selection.Set, Unexpanded: selection.Unexpanded, Winners: selection.Winners})
			return nil
		})
	}
	_ = loading.Wait() // a file's errors are in its jobs

	var all []*loader.Job
	for _, file := range files {
		if file.NotJobs && !file.named {
			s.PassedOver = append(s.PassedOver, file.path)
			continue
		}
		all = append(all, file.Jobs...)
		for _, job := range file.Jobs {
			if selection.takes(job) {
				s.Entries = append(s.Entries, Entry{job, len(s.Entries), len(file.Jobs) > 1})
			}
		}
	}
	if err := loader.UnknownSets(selection.Set, all); err != nil {
		return s, err
	}
	if winners := selection.Winners; winners != nil {
		s.Flags = []string{"--tuned=" + winners.Path}
		if err := winners.CheckUsed(all); err != nil {
			return s, err
		}
	}
	if len(s.Entries) == 0 && len(all) > 0 {
		return s, diag.New(diag.Job, "no job found: --tag, --only and --skip leave none of the %d", len(all))
	}
	if len(s.Entries) == 0 {
		return s, diag.New(diag.Job, "no job found in %s", strings.Join(paths, ", "))
	}
	if selection.Shards > 0 {
		s.cutShard(selection.Shard, selection.Shards)
	}
	return s, nil
}

// listFiles lists each file once, however many paths lead to it.
func (s *Suite) listFiles(paths []string) []*jobFile {
	var files []*jobFile
	seen := map[string]*jobFile{}
	add := func(path string, named bool) {
		absolute, _ := filepath.Abs(path) // with no working directory, nothing can be read anyway
		if seen[absolute] == nil {
			seen[absolute] = &jobFile{path: path}
			files = append(files, seen[absolute])
		}
		seen[absolute].named = seen[absolute].named || named
	}
	for _, root := range paths {
		if files := builtInFiles(root); files != nil {
			for _, path := range files {
				add(path, true)
			}
			continue
		}
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			add(root, true)
			continue
		}
		// The separator makes a root that is a link to a folder count as the folder.
		root += string(filepath.Separator)
		_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				s.Problems = append(s.Problems, diag.New(diag.Machine, "cannot look for jobs: %v", err))
			case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
				return filepath.SkipDir
			case !entry.IsDir() && outputs.IsYAML(path):
				add(path, false)
			}
			return nil
		})
	}
	return files
}

func (s Selection) takes(job *loader.Job) bool {
	matches := func(pattern *regexp.Regexp) bool { return pattern.MatchString(job.Name) }
	tagged := slices.ContainsFunc(job.Tags, func(tag string) bool { return slices.Contains(s.Tags, tag) })
	// A file too broken to tell its tags must not drop out of a tagged run unnoticed.
	return (s.Tags == nil || tagged || isUnreadable(job)) &&
		(s.Only == nil || slices.ContainsFunc(s.Only, matches)) && !slices.ContainsFunc(s.Skip, matches)
}

func isUnreadable(job *loader.Job) bool { return job.Err != nil && job.Params == nil }

// ShardHash decides a job's shard. It follows from the job's name and its file's alone, so it stays the same in another
// checkout and when other jobs come and go.
func (e Entry) ShardHash() uint64 {
	hash := sha256.Sum256([]byte(filepath.Base(e.Pos.File) + "\x00" + e.Name))
	return binary.BigEndian.Uint64(hash[:])
}

// ShardOf returns which of count shards, from 1, holds the job that has a ShardHash.
func ShardOf(hash uint64, count int) int { return int(hash%uint64(count)) + 1 }

// cutShard keeps the jobs of one shard.
func (s *Suite) cutShard(index, count int) {
	var hashes []uint64
	s.Entries = slices.DeleteFunc(s.Entries, func(entry Entry) bool {
		hash := entry.ShardHash()
		hashes = append(hashes, hash)
		return ShardOf(hash, count) != index
	})
	slices.Sort(hashes)
	hash := sha256.Sum256(fmt.Append(nil, hashes))
	s.Shard = &result.Shard{Index: index, Count: count, Suite: fmt.Sprintf("%x", hash[:8])}
}

// PythonModules lists the modules that the jobs' Python functions are sure to need, or nil if there is no such function.
func (s *Suite) PythonModules() (modules []string) {
	for _, entry := range s.Entries {
		modules = append(modules, entry.PythonModules()...)
	}
	slices.Sort(modules)
	return slices.Compact(modules)
}
