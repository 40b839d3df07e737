# The test's own binary is the installed one, and the tests are running.
go() { :; }
swap 'rota demo' 'rota demo --fast --pages=false'
swap 'rota task list' 'rota task list | grep accepted'
