#!/usr/bin/env bash
# A scripted builder. It drafts a port, asks whether that is still right, and publishes it.
set -euo pipefail

# Takes the reviewer's correction from some mail, if it holds one.
follow() {
  if [[ $1 =~ Use\ port\ ([0-9]+) ]]; then
    echo "${BASH_REMATCH[1]}" >draft.txt
    rota ask close 1 --outcome adopted --before "$PLANNED" --after "${BASH_REMATCH[1]}"
  fi
}

# What a client's hook does between two steps. Under queued delivery it gets nothing.
boundary() {
  local mail
  mail=$(rota inbox lease --mid-turn --json)
  if [[ $mail =~ \"id\":([0-9]+) ]]; then
    rota inbox confirm "${BASH_REMATCH[1]}" --route hook
    follow "$mail"
  fi
}

input=$(cat)
echo "{\"rota_usage\": {\"input_tokens\": $((${#input} / 3))}}"
if [[ $ROTA_RUN_REASON != job ]]; then
  follow "$input"
  exit
fi

echo "$PLANNED" >draft.txt
rota ask open --to reviewer --question "Is port $PLANNED still right?"
# This stands for a long step, during which the answer comes.
until [[ $(rota ask get 1 --json) == *'"state":"answered"'* ]]; do sleep 0.02; done
[[ ${TOO_LATE:-} ]] || boundary
cp draft.txt published.txt
[[ ! ${TOO_LATE:-} ]] || boundary
rota done "$ROTA_RUN_TASK" "Published port $(<published.txt)"
