export ROTA_WEBHOOK_ALLOW=127.0.0.0/8
owner
swap 'rota webhook create' 'keep_secret rota webhook create'
keep_secret() { "$@" | grep -o 'whsec_\S*' >"$WEBHOOK_SECRET_FILE"; }
git clone -q --bare . ../origin.git
git remote add origin ../origin.git
