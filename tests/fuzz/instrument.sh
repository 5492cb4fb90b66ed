#!/usr/bin/env bash
# Stands in for rustc on the workspace's crates, and instruments only the tests' binary.
[[ " $* " == *" --test "* ]] || exec "$@"
exec "$@" --cfg fuzzing -Cdebug-assertions -Coverflow-checks -Cstrip=none \
  -Cpasses=sancov-module \
  -Cllvm-args=-sanitizer-coverage-{level=3,inline-8bit-counters,pc-table,trace-compares} \
  -Clink-arg={"$PQLAB_FUZZ_LIBRARY",-lstdc++,-lm,-lgcc,-lc}
