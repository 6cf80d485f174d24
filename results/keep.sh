#!/usr/bin/env bash
# Runs a sweep in runs/NAME, and keeps its small outputs in results/NAME.
# Usage: results/keep.sh NAME SWEEP [OPTIONS OF RUN]
set -euo pipefail
name=$1
shift
python -m sushisweep run "$@" --out "runs/$name"
mkdir -p "results/$name/tables" "results/$name/figures"
cp "runs/$name"/{trials.csv,curves.csv,summary.json,best.toml} "results/$name"
cp "runs/$name"/tables/*.{csv,md} "results/$name/tables"
cp "runs/$name"/figures/*.png "results/$name/figures"
