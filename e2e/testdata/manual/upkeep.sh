owner
for n in {1..14}; do rota send "Observation $n"; done
printf '# Notes\n\n## Open questions\n\nNone.\n' >notes.md
rota doc propose --body "First" --base 0 --summary "Start"
rota doc propose --body "Second" --base 1 --summary "More"
swap 'rota doc propose' 'ROTA_AS=builder rota doc propose'
