owner
tasks 12
rota next 12 --as builder
swap 'rota path reserve' 'export ROTA_AS=builder; rota path reserve'
swap 'rota exec -- git commit' 'GIT_EDITOR="echo Work >" rota exec -- git commit'
swap 'rota exec --as' 'touch work.go; git add work.go; rota exec --as'
