package export

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"rota/api"
	"rota/internal/store"
)

// loadBytes of records go into one write, so that other spaces' writes get their turn.
const loadBytes = 512 << 10

// loader turns records into rows of one table.
type loader struct {
	store.Table
	insert string
}

func loaders() (map[string]*loader, error) {
	tables, err := exported()
	byName := map[string]*loader{}
	for _, t := range tables {
		byName[t.Name] = &loader{t, fmt.Sprintf("INSERT INTO %s (%s) VALUES (?%s)", t.Name, strings.Join(t.Columns, ", "), strings.Repeat(", ?", len(t.Columns)-1))}
	}
	return byName, err
}

// decode admits only the table's own columns, so a file can name no other table and no other space.
func (l *loader) decode(r record) (map[string]any, error) {
	if l == nil {
		return nil, misfit(r, "a space has no such table")
	}
	var fields map[string]jsontext.Value
	if json.Unmarshal(r.Data, &fields) != nil || len(fields) != len(l.Columns)-1 {
		return nil, misfit(r, "its columns are not that table's")
	}
	row := make(map[string]any, len(fields))
	for i, column := range l.Columns[1:] {
		var err error
		switch l.Types[i+1] {
		case "BIGINT":
			row[column], err = decodeAs[int64](fields[column])
		case "BLOB":
			row[column], err = decodeAs[[]byte](fields[column])
		default:
			row[column], err = decodeAs[string](fields[column])
		}
		if text, _ := row[column].(string); err != nil || strings.ContainsRune(text, 0) {
			return nil, misfit(r, "its column "+column+" is missing or malformed")
		}
	}
	return row, nil
}

func decodeAs[T any](field jsontext.Value) (value T, err error) {
	err = json.Unmarshal(field, &value)
	return value, err
}

func misfit(r record, why string) error {
	return api.Errorf(api.Invalid, "record %d, of type %.40q, does not fit this server: %s", r.N, r.Type, why).
		WithFix("Restore with the version of rota that wrote the file.").With("record", r.N)
}

// load reads the file a second time, and stores its rows.
func (r *restoration) load(ctx context.Context, file io.ReadSeeker) error {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	type insert struct {
		sql  string
		args []any
	}
	records := newReader(file)
	for records.last.Type != typeSeal {
		var inserts []insert
		for bytes := 0; bytes < loadBytes && records.last.Type != typeSeal; {
			rec, err := records.next()
			if err != nil {
				return err
			}
			table := r.tables[rec.Type]
			if table == nil {
				continue
			}
			row, err := table.decode(rec)
			if err != nil {
				return err
			}
			args := []any{r.id}
			for _, column := range table.Columns[1:] {
				args = append(args, row[column])
			}
			inserts, bytes = append(inserts, insert{table.insert, args}), bytes+len(rec.Data)
		}
		err := r.store.Write(ctx, r.id, func(tx *store.Tx) error {
			for _, i := range inserts {
				tx.Exec(i.sql, i.args...)
			}
			return nil
		})
		if store.IsConflict(err) {
			return api.Errorf(api.Invalid, "a row in the records up to %d has the key of an earlier one", records.last.N).WithFix("Export the space again.")
		} else if err != nil {
			return err
		}
	}
	return nil
}
