#!/usr/bin/env bash
# A scripted reviewer. It knows the actual port, and confirms any result.
set -euo pipefail

input=$(cat)
echo "{\"rota_usage\": {\"input_tokens\": $((${#input} / 3))}}"
if [[ $ROTA_RUN_REASON == job ]]; then
  rota confirm "$ROTA_RUN_TASK"
elif [[ $input != *"still right?"* ]]; then
  exit
elif [[ $PLANNED == "$ACTUAL" ]]; then
  rota ask answer 1 --body "Yes."
else
  rota ask answer 1 --body "No. Use port $ACTUAL."
fi
