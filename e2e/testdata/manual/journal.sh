owner
tasks 130
TOKEN=$ROTA_TOKEN URL=http://$ROTA_LISTEN
another_server() { ROTA_HOME=$HOME/other ROTA_LISTEN=127.0.0.1:0 ROTA_TOKEN= "$@"; }
trap 'another_server rota stop' EXIT
another_server rota space list
swap 'rota restore' 'another_server env ROTA_TOKEN="$(<~/other/owner.token)" rota restore'
