# Finds LLVM's tools, which rustup installs as `llvm-tools`, or fails. The variables are those of cargo-llvm-cov.
tools="$(rustc --print target-libdir)/../bin"
cov=${LLVM_COV:-$tools/llvm-cov}
profdata=${LLVM_PROFDATA:-$tools/llvm-profdata}
[ -x "$cov" ] && [ -x "$profdata" ] || exit 1
# Cargo builds afresh for a wrapper with another path, so this one stays where it is.
wrapper=$CARGO_TARGET_DIR/ambit-coverage

if [ "$1" = prepare ]; then
  mkdir -p "$CARGO_TARGET_DIR" && cp "$2" "$wrapper" && chmod +x "$wrapper" && printf '%s\n' "$wrapper"
  exit
fi

# Otherwise it writes the coverage of the profiles in that folder, in lcov's form.
cd "$2" && "$profdata" merge -sparse ./*.profraw -o merged.profdata || exit 1
set --
while IFS= read -r made; do
  if [ -f "$made" ]; then set -- "$@" "-object=$made"; fi
done <<LIST
$(sort -u "$wrapper.made")
LIST
"$cov" export -format=lcov -skip-functions -instr-profile=merged.profdata "$@" >coverage.lcov
