#!/bin/sh
# make.sh DATA WORK: make the pitch tracker's weights, in about 15 minutes of one core and with 2 GB under WORK.
# TORCH names a Python that has PyTorch, if the project's has not.
set -eu
data=$1 work=$2 here=$(dirname "$0")
weights=$here/../../src/loquela/audio/pitch/weights.npz
examples() { python "$here/examples.py" "$work" "$@"; }
train() { "${TORCH:-python}" "$here/train.py" "$weights" "$@"; }

# The first network learns the edges of voicing from synthetic voices, and then labels them in real speech.
python "$here/speech.py" "$data" "$work"
examples check1 100 0 --held-out --real 0.3 --clean 0.45
examples first 1500 1 --real 0.3 --clean 0.45
train "$work/check1" "$work/first" --steps 5000

python "$here/speech.py" "$data" "$work" --teacher
examples check2 120 2 --held-out --real 0.8 --clean 0.1
examples second 2400 3 --real 0.8 --clean 0.1
examples plain 1000 4 --plain
train "$work/check2" "$work/second" "$work/plain" "$work/first" --steps 7000 --rate 0.006 --start "$weights"
