#!/bin/sh
# Cargo compiles only the workspace's own crates through this, so their dependencies need no second build.
# It lists what it makes, since llvm-cov needs each binary and library.
previous=
for word; do
  case $previous in
    --crate-name) name=$word ;;
    --out-dir) folder=$word ;;
  esac
  case $word in extra-filename=*) suffix=${word#*=} ;; esac
  previous=$word
done
[ -z "$folder" ] || printf '%s\n' "$folder/$name$suffix" "$folder/lib$name$suffix.rlib" >>"$0.made"
exec "$@" -Cinstrument-coverage
