owner
gh() { cat "$REPOSITORY/internal/importer/testdata/github.json"; }
