owner
tasks 12
# A scripted session of an agent client, which rota names claude-1.
session() { CLAUDE_CODE_SESSION_ID=manual CLAUDE_PID=$$ ROTA_HOOK_TIMEOUT=1m "$@"; }
session rota hook claude <<<"{\"hook_event_name\": \"SessionStart\", \"session_id\": \"manual\", \"cwd\": \"$PWD\"}"
session rota next 12
swap 'rota gate open' 'session rota gate open'
swap 'rota notice verify' 'session rota notice verify'
swap 'rota notice send' 'rota gate open "Staging is migrated"; rota gate clear 2 --evidence "commit:$(git rev-parse HEAD)"; rota notice send'
