#!/bin/sh
# Compare the two methods on every image under a folder. OUTPUT gets the figures and masks, a
# table and a chart of the ratios, and a JSON line for each image in compare.jsonl.
#   scripts/compare_folder.sh photos comparison --similarity exponential --alpha 100
set -eu
[ $# -ge 2 ] || { echo "usage: $0 FOLDER OUTPUT [OPTION...]" >&2; exit 2; }
folder=$1 output=$2
shift 2

mkdir -p -- "$output"
exec hncseg compare --json --output="$output/" "$@" -- "$folder" >"$output/compare.jsonl"
