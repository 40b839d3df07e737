package trial

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"rota/api"
	"rota/internal/core"
	"rota/internal/runner/headless"
	"rota/internal/trial/manifest"
	"rota/internal/trial/report"
)

func (t *trial) grade(ctx context.Context, c manifest.Case, arm manifest.Arm, record *report.Record) error {
	dir := t.Folder.run(record.Slot)
	if t.manifest.Grader.Members {
		record.MemberGrades = map[string]report.Grade{}
		for _, name := range arm.Agents {
			grade, err := t.gradeOne(ctx, c, filepath.Join(dir, membersFolder, name), "member", nil)
			if err != nil {
				return err
			}
			record.MemberGrades[name] = *grade
		}
	}
	var err error
	record.Grade, err = t.gradeOne(ctx, c, filepath.Join(dir, mergedFolder), "merged", record.Results)
	return err
}

// gradeOne runs the grader in a copy of the artifact, whose path does not name the arm.
func (t *trial) gradeOne(ctx context.Context, c manifest.Case, artifact, scope string, results []report.Result) (*report.Grade, error) {
	blind, err := os.MkdirTemp("", "rota-grade-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(blind) }()
	if err := copyFiles(blind, artifact); err != nil {
		return nil, err
	}
	question, err := json.Marshal(map[string]any{"case": c.Name, "scope": scope, "results": append([]report.Result{}, results...)})
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, t.manifest.Grader.Timeout.Std())
	defer cancel()
	line := t.manifest.Line(t.manifest.Grader.Command)
	cmd := exec.CommandContext(limited, line[0], line[1:]...)
	var answer, complaints bytes.Buffer
	cmd.Dir, cmd.Env = blind, t.variables(c, "ROTA_TRIAL_SCOPE="+scope)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(question), &answer, &complaints

	var grade *report.Grade
	if err = errors.Join(headless.Confined(cmd, syscall.SIGTERM), limited.Err()); err == nil {
		grade, err = readGrade(&answer)
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, api.Errorf(api.Invalid, "the grader gave no grade: %v", err).
			WithFix(`It must exit 0 and print one object such as {"accepted": true}. The run is kept: repeat the command to grade it again.`).
			With("quote", api.Quote{Text: core.Cut(strings.TrimSpace(complaints.String()), 2000)})
	}
	return grade, nil
}

func readGrade(answer *bytes.Buffer) (*report.Grade, error) {
	var grade report.Grade
	decoder := json.NewDecoder(answer)
	decoder.DisallowUnknownFields()
	switch err := decoder.Decode(&grade); {
	case err != nil:
		return nil, err
	case decoder.More():
		return nil, errors.New("more follows the object")
	case grade.Accepted == nil:
		return nil, errors.New("accepted is missing")
	}
	return &grade, nil
}
