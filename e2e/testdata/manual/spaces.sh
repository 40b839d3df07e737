# Each laptop is another ROTA_HOME and repository, with no token in its environment.
owner
server_home=$ROTA_HOME
trap 'ROTA_HOME=$server_home rota stop' EXIT
laptop() { export ROTA_HOME=$HOME/$1; unset ROTA_TOKEN; git init -q "$HOME/$1-clone"; cd "$HOME/$1-clone"; }
swap 'rota person create maintainer' 'token=$(rota person create maintainer | grep ^rota_)'
swap 'rota login' 'laptop first; ROTA_TOKEN=$token rota login'
swap 'rota invite create person writer' 'link=$(ROTA_TOKEN=$token rota invite create person writer | grep -o "http\S*"); laptop second'
swap "http://$ROTA_LISTEN/invite/SECRET" '$link'
