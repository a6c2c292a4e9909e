#!/bin/sh
# Segment every image under a folder, and keep a JSON line for each in OUTPUT/segment.jsonl.
#   scripts/segment_folder.sh photos masks --save mask,cutout --skip-existing
set -eu
[ $# -ge 2 ] || { echo "usage: $0 FOLDER OUTPUT [OPTION...]" >&2; exit 2; }
folder=$1 output=$2
shift 2

mkdir -p -- "$output"
exec hncseg segment --json --output="$output/" "$@" -- "$folder" >"$output/segment.jsonl"
