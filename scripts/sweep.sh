#!/bin/sh
# Segment a file or folder once for each value of one option, into OUTPUT/NAME=VALUE/.
#   scripts/sweep.sh photos sweep alpha "10 30 100" --criterion nc
set -euf
[ $# -ge 4 ] || { echo "usage: $0 INPUT OUTPUT NAME 'VALUE...' [OPTION...]" >&2; exit 2; }
input=$1 output=$2 name=${3#--} values=$4
shift 4

worst=0
for value in $values; do
    folder=$output/$name=$value
    mkdir -p -- "$folder"
    hncseg segment --json --output="$folder/" "--$name=$value" "$@" -- "$input" \
        >"$folder/segment.jsonl" || worst=$?
    # One bad image should not end the sweep, but wrong usage or Ctrl-C should.
    [ "$worst" -le 1 ] || break
done
exit "$worst"
