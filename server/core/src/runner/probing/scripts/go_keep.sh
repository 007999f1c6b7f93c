# `go test -exec` runs each test binary through this. It keeps the binary, and a script that runs it as go did.
set -e
kept=$(dirname "$0")/$$
quoted() { printf "'%s' " "$(printf %s "$1" | sed "s/'/'\\\\''/g")"; }
ln "$1" "$kept.test" 2>/dev/null || cp "$1" "$kept.test"
{
  printf 'cd %s && exec %s -p %s' "$(quoted "$PWD")" "$(quoted "$(go tool -n test2json)")" "$(quoted "$(go list -find -e .)")"
  quoted "$kept.test"
  (shift && for word; do quoted "$word"; done)
  echo
} >"$kept.run"
exec "$@"
