#!/usr/bin/env bash
# Accepts the work if the actual port was published.
set -euo pipefail

if [[ ! -f published.txt ]]; then
  echo '{"accepted": false, "wrong": 0, "overlooked": 1, "category": "nothing published"}'
elif [[ $(<published.txt) == "$ACTUAL" ]]; then
  echo '{"accepted": true, "wrong": 0, "overlooked": 0}'
else
  echo '{"accepted": false, "wrong": 1, "overlooked": 0, "category": "stale port"}'
fi
