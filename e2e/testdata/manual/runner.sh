owner
rota setup
printf '#!/bin/sh\n' >agent.sh
chmod +x agent.sh
export ROTA_WEBHOOK_ALLOW=127.0.0.0/8 # for the server that starts again by itself
