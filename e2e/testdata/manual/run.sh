# Usage: run.sh PAGE FILE. Runs the commands in FILE, after PAGE.sh if there is one.
set -eo pipefail
given=$(dirname "$0")/$1.sh commands=$(<"$2")
trap 'echo "failed: $BASH_COMMAND" >&2' ERR

# No real agent client is ever started, and a refusal fails curl.
mkdir "$HOME/stubs"
for name in claude codex gemini xdg-open; do
  printf '#!/bin/sh\n' >"$HOME/stubs/$name"
  chmod +x "$HOME/stubs/$name"
done
PATH=$HOME/stubs:$PATH
printf 'fail\nsilent\nshow-error\n' >"$HOME/.curlrc"

# owner: the space shop exists, and commands act as its owner.
owner() {
  rota init
  ROTA_TOKEN=$(<"$ROTA_HOME/owner.token")
  export ROTA_TOKEN
}

# tasks N: the space gets N tasks.
tasks() { seq -f '{"title": "Task %g"}' -s , "$1" | sed 's/.*/[&]/' | rota task plan --file -; }

# agents NAME...: they are members.
agents() { for name; do rota status --as "$name" >/dev/null; done; }

# swap OLD NEW: changes the first OLD in the page's commands, for a placeholder or a step that its prose describes.
swap() {
  [[ $commands == *"$1"* ]] || { echo "$given swaps what the page no longer has: $1" >&2; exit 1; }
  commands=${commands/"$1"/"$2"}
}

# A command that does not return is stopped once it has printed something, or has had two seconds to fail.
keeps_running() {
  local line status=0
  line=$(cat)
  [[ $line != *'rota serve'* ]] || rota stop
  : >"$HOME/running.log"
  bash -c "exec env $line" >>"$HOME/running.log" 2>&1 &
  for _ in {1..100}; do
    [[ -s $HOME/running.log ]] || sleep 0.02
  done
  sleep 0.1
  kill $! 2>/dev/null || status=1
  wait $! || (($? == 143)) || status=1
  cat "$HOME/running.log"
  ((status == 0)) || { echo "did not keep running: $line" >&2; exit 1; }
}

if [[ -f $given ]]; then source "$given"; else owner; fi
eval "$commands"
