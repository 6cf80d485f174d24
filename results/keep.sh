#!/usr/bin/env bash
# Runs a command in runs/NAME, and keeps in results/NAME its tables and the figures that a page shows.
# Usage: results/keep.sh NAME COMMAND [ARGUMENTS]
set -euo pipefail
name=$1
shift
python -m sushisweep "$@" --out "runs/$name"
mkdir -p "results/$name/tables"
cp "runs/$name"/tables/*.{csv,md} "results/$name/tables"
for figure in "runs/$name"/figures/*.png; do
  kept="results/${figure#runs/}"
  if grep -rqF "$kept" README.md docs; then install -D -m 644 "$figure" "$kept"; fi
done
