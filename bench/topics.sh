#!/usr/bin/env bash
# Measures fit and predict on the topic texts: accuracy in both directions, then speed.
#
#     topics.sh MODEL TOPICS_DIR [LANG]
#
# TOPICS_DIR is as for minilm_topics.py. TWINVEC names the binary. MODEL is not changed.
set -euo pipefail
model=${1:?usage: topics.sh MODEL TOPICS_DIR [LANG]} topics=${2:?TOPICS_DIR is missing} lang=${3:-fr} twinvec=${TWINVEC:-twinvec}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
cp -R "$model/." "$scratch/model"

accuracy() {
	"$twinvec" fit --quiet "$scratch/model" "$topics/$1.train.tsv" --lang "$1" >/dev/null
	"$twinvec" predict --quiet "$scratch/model" "$topics/$2.test.tsv" --lang "$2" | tail -n +2 | cut -f 2 |
		paste - "$topics/$2.test.tsv" | awk -F '\t' -v name="$1 to $2" '{ right += $1 == $2 } END { printf "%s: %.1f%%\n", name, 100 * right / NR }'
}
accuracy "$lang" en
accuracy en "$lang"

for _ in $(seq 250); do cat "$topics/$lang.test.tsv"; done >"$scratch/many.tsv"
TIMEFORMAT='%R %U %S'
{ time "$twinvec" predict --quiet "$scratch/model" "$scratch/many.tsv" --lang "$lang" >/dev/null 2>&1; } 2>&1 |
	awk -v n="$(wc -l <"$scratch/many.tsv")" '{ printf "%d documents: %.0f a second, %.0f a CPU second\n", n, n / $1, n / ($2 + $3) }'
