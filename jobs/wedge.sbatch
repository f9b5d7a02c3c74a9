#!/usr/bin/env bash
# Runs one scene once for each of a list of values, as a Slurm array. Run it directly; it submits itself.
#
#   jobs/wedge.sbatch [--SBATCH-OPTION=VALUE...] SCENE DIR PATH VALUE...
#   jobs/wedge.sbatch --ntasks=8 shot.yaml wedge self_collision.friction 0 0.2 0.4
#
# Value number N, from 0, goes to DIR/N with its log in DIR/N.log, and DIR/wedge.txt lists them. Each task is a
# run.sbatch, so it requeues itself until it is done.
#
#SBATCH --job-name=throng-wedge
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

sbatch_options=()
while [[ ${1:-} == -* ]]; do
    sbatch_options+=("$1")
    shift
done
if (($# < 4)); then
    echo "usage: wedge.sbatch [--SBATCH-OPTION=VALUE...] SCENE DIR PATH VALUE..." >&2
    exit 2
fi
scene=$1 folder=$2 path=$3 values=("${@:4}")

if [[ -n ${SLURM_ARRAY_TASK_ID:-} ]]; then
    exec bash "${THRONG_JOBS:?run wedge.sbatch directly, not through sbatch}/run.sbatch" \
        "$scene" "$folder/$SLURM_ARRAY_TASK_ID" --set "$path=${values[SLURM_ARRAY_TASK_ID]}"
fi

list=$(for index in "${!values[@]}"; do printf '%d\t%s=%s\n' "$index" "$path" "${values[index]}"; done)
if [[ -e $folder/wedge.txt && $list != "$(<"$folder/wedge.txt")"* ]]; then
    echo "wedge.sbatch: $folder holds a wedge of other values; choose another folder" >&2
    exit 2
fi
mkdir -p -- "$folder"
printf '%s\n' "$list" >"$folder/wedge.txt"

# Slurm runs a copy of this script, which could not find run.sbatch beside itself.
THRONG_JOBS=$(dirname "$(realpath "$0")")
export THRONG_JOBS
exec sbatch --array="0-$((${#values[@]} - 1))" --output="${folder//%/%%}/%a.log" "${sbatch_options[@]}" "$0" "$@"
