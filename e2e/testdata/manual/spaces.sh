# Each laptop is another ROTA_HOME, with no token in its environment.
owner
server_home=$ROTA_HOME
trap 'ROTA_HOME=$server_home rota stop' EXIT
laptop() { export ROTA_HOME=$HOME/$1; unset ROTA_TOKEN; }
token=$(rota person create maintainer | grep ^rota_)
rota member add maintainer writer
swap 'rota invite create person writer --space shop' 'link=$(rota invite create person writer --space shop | grep -o "http\S*"); laptop first'
swap "http://$ROTA_LISTEN/invite/SECRET" '$link'
swap 'rota login' 'laptop second; ROTA_TOKEN=$token rota login'
