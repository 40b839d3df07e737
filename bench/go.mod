module rota/bench

go 1.26.0

require rota v0.0.0

replace rota => ../
