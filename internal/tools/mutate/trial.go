package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gpujob/gpujob/internal/cli"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/suite"
	"github.com/gpujob/gpujob/result"
)

type fate string

const (
	caught    fate = "caught by the job"
	sanitized fate = "caught with --sanitize"
	harmless  fate = "changes nothing"
	invalid   fate = "refused before it runs"
	escaped   fate = "ESCAPED"
)

// seeds is on how many sets of random inputs a change must leave every array as it was, to count as harmless.
const seeds = 5

// subject is a job of the gallery, with its one source file.
type subject struct {
	folder, job, source string // the last two below the first
	arrays              []string
	mutants             []mutant
	original            func() (string, error) // the fingerprint of the unchanged kernel
}

func findSubjects(folder string) ([]*subject, error) {
	found, err := suite.Find([]string{folder}, suite.Selection{Tags: []string{"gallery"}})
	if err != nil {
		return nil, err
	}
	host, _ := device.Assumed(string(device.CPU))
	var subjects []*subject
	for _, entry := range found.Entries {
		s := &subject{folder: folder, job: filepath.Base(entry.Pos.File)}
		if len(subjects) > 0 && subjects[len(subjects)-1].job == s.job {
			continue // another combination of its matrix
		}
		job, err := entry.Plan(host)
		if err != nil {
			return nil, err
		}
		if job.Steps[len(job.Steps)-1].Fails != nil {
			continue // it may end in a fault, after which no step can save its arrays
		}
		path := job.Modules[0].Files[0].Text
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if s.source, err = filepath.Rel(folder, path); err != nil {
			return nil, err
		}
		for _, array := range job.Arrays {
			s.arrays = append(s.arrays, array.Name)
		}
		s.mutants = mutants(filepath.Base(path), string(text))
		s.original = sync.OnceValues(func() (fingerprint string, err error) {
			err = s.inCopy(string(text), func(job string) (err error) {
				fingerprint, err = s.fingerprint(job)
				return err
			})
			return fingerprint, err
		})
		subjects = append(subjects, s)
	}
	return subjects, nil
}

// inCopy calls use with the job's path in a copy of the gallery that has this source.
func (s *subject) inCopy(source string, use func(job string) error) error {
	folder, err := os.MkdirTemp("", "mutant")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := os.CopyFS(folder, os.DirFS(s.folder)); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(folder, s.source), []byte(source), 0o600); err != nil {
		return err
	}
	return use(filepath.Join(folder, s.job))
}

func run(job string, flags ...string) (status int, output string) {
	var text bytes.Buffer
	args := []string{"run", job, "--device", "cpu", "--fail-fast", "--timeout", "20s", "--github=false"}
	return cli.Main(append(args, flags...), &text, &text), text.String()
}

func (s *subject) try(m mutant) (f fate, err error) {
	original, err := s.original() // which also shows that the unchanged job passes
	if err != nil {
		return "", err
	}
	err = s.inCopy(m.source, func(job string) error {
		for _, stage := range []struct {
			flags []string
			fate  fate
		}{{nil, caught}, {[]string{"--sanitize"}, sanitized}} {
			switch status, output := run(job, stage.flags...); status {
			case result.ExitPassed:
			case result.ExitFailed:
				f = stage.fate
				return nil
			case result.ExitBadJob:
				f = invalid
				return nil
			default:
				return fmt.Errorf("exit status %d:\n%s", status, output)
			}
		}
		if changed, err := s.fingerprint(job); err == nil && changed == original {
			f = harmless
		} else {
			f = escaped
		}
		return nil
	})
	return f, err
}

// fingerprint adds a last step that saves every array, and hashes what is saved under each seed.
func (s *subject) fingerprint(job string) (string, error) {
	text, err := os.ReadFile(job)
	if err != nil {
		return "", err
	}
	var saves []string
	for _, name := range s.arrays {
		saves = append(saves, fmt.Sprintf("%s: $job-%s.bin", name, name))
	}
	if err := os.WriteFile(job, fmt.Appendf(text, "  - save: {%s}\n", strings.Join(saves, ", ")), 0o600); err != nil {
		return "", err
	}
	hash, out := sha256.New(), filepath.Join(filepath.Dir(job), "saved")
	for seed := range seeds {
		if status, output := run(job, "--seed", fmt.Sprint(seed), "--out", out); status != result.ExitPassed {
			return "", fmt.Errorf("exit status %d:\n%s", status, output)
		}
		files, _ := filepath.Glob(filepath.Join(out, "*"))
		for _, file := range files {
			saved, err := os.ReadFile(file)
			if err != nil {
				return "", err
			}
			hash.Write(saved)
		}
	}
	return string(hash.Sum(nil)), nil
}
