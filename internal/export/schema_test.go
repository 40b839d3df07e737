package export

import (
	"slices"
	"testing"

	"rota/internal/store"
)

func TestEveryTableIsExportedOrKnowinglyLeftOut(t *testing.T) {
	all, err := store.Tables()
	if err != nil {
		t.Fatal(err)
	}
	taken, _ := exported()
	for _, table := range all {
		if leftOut[table.Name] == "" && !slices.ContainsFunc(taken, func(t store.Table) bool { return t.Name == table.Name }) {
			t.Errorf("%s is not exported: start its columns and its primary key with space and keep secrets out of it, or name it in leftOut", table.Name)
		}
	}
	if taken[0].Name != tableEvents || len(taken) < 20 {
		t.Errorf("the schema was misread: %v", taken)
	}
}

func TestANewTableIsNotExportedUnseenIfItMayBeSecret(t *testing.T) {
	for _, table := range []store.Table{
		{Columns: []string{"space", "api_secret"}, Key: []string{"space"}},
		{Columns: []string{"space", "token"}, Key: []string{"space"}},
		{Columns: []string{"id", "space"}, Key: []string{"id"}},
		{Columns: []string{"space", "id"}, Key: []string{"id"}},
	} {
		if fit(table) {
			t.Errorf("%v would be exported", table)
		}
	}
}
