# Cargo runs each test binary through this. It keeps a script that runs the binary, and announces it, as cargo did.
# The compiler lists the binary's root file first, by its path from the workspace's folder.
root=$(sed -n '1s/.*\.d: \([^ ]*\).*/\1/p' "$1.d")
export PWD
workspace=$PWD
while [ ! -f "$workspace/$root" ] && [ "${workspace#*/}" != "$workspace" ]; do workspace=${workspace%/*}; done
awk '
  function quoted(word) { gsub("\047", "\047\"\047\"\047", word); return " \047" word "\047" }
  BEGIN {
    for (name in ENVIRON)
      if (name ~ /^(CARGO[A-Z_]*|OUT_DIR|[A-Z_]*PATH)$/ && name !~ /TOKEN/) print "export" quoted(name "=" ENVIRON[name])
    print "echo" quoted("{\"reason\":\"\",\"executable\":\"" ARGV[2] "\",\"target\":{\"src_path\":\"" ARGV[1] "\"}}")
    print "echo" quoted("     Running tests (" ARGV[2] ")")
    printf "cd%s && exec", quoted(ENVIRON["PWD"])
    for (at = 2; at < ARGC; at++) printf "%s", quoted(ARGV[at])
  }
' "$workspace/$root" "$@" >"${0%/*}/$$.run"
exec "$@"
