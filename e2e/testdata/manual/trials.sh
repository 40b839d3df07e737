# Another test runs the example in full.
cp -r "$REPOSITORY/examples" .
swap 'trial.toml' 'trial.toml --dry-run'
