"""Train the network that sharpens the aligner's boundaries, on the phone labels of three of EmoDB's actors.

python training/phone_boundaries.py DATA     # needs PyTorch; about a minute
"""

import re
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import nn

from loquela.audio.recorded import Recorded
from loquela.audio.simulation import Setup
from loquela.audio.sound import RATE, Sound
from loquela.recognition.alignment.sharpen import KINDS, REACH, STEP_S, WEIGHTS, surroundings

HELD_OUT = 13
COPIES, STEPS, BATCH, WIDTH = 6, 2500, 64, 96
LETTERS = (".", "aeiouyAEIOUY@692?", "ptk", "bdg4", "fsSzZxC", "vBVD", "mnN", "lLjw", "hHXR")
"""The first letters of the labels of each of `KINDS`."""
KIND = {letter: kind for kind, letters in enumerate(LETTERS) for letter in letters}


def boundaries(path):
    """The time at which each phone starts, and its kind; -1 for one that is not understood.

    A burst and its aspiration belong to their stop. A first closure cannot be heard, so that stop starts at its burst.
    """
    found = [(0.0, 0)]
    for time, label in re.findall(r"^\s*(\d+\.\d+)\s+-?\d+ (\S+)", path.read_text("latin-1"), re.MULTILINE):
        released = label[0] == "!" or "asp" in label
        if label[0] in "+-[_" or (released and found[-1][1] != 0):
            continue
        kind = KIND.get(label.lstrip("!")[:1], -1)
        if float(time) > found[-1][0] and (kind, found[-1][1]) != (0, 0):
            found.append((float(time), kind))
    return np.array(found).T


def examples(folder, rng):
    """All clips' features, and for each boundary its row, those of its neighbours, and the kinds on both sides."""
    features, rows, count = [], [], 0
    for clip in (
        pd.read_csv(folder / "index.csv").query(f"speaker != {HELD_OUT}").dropna(subset="phone_labels").itertuples()
    ):
        (times, kinds), clean = boundaries(folder / clip.phone_labels), Recorded.open(folder / clip.file).read()
        for copy in range(COPIES):
            speed = rng.uniform(0.8, 1.25) if copy else 1
            sound = Sound(clean.samples, round(RATE * speed)).resampled(RATE)
            if copy > 1:
                setup = (
                    Setup.random(rng)
                    if copy > 3
                    else Setup(noises=(("coloured", rng.uniform(20, 45)),), gains_db=rng.normal(0, 4, 8))
                )
                sound = setup.record(sound, rng)
            features.append(surroundings(sound))
            steps = np.r_[times / speed / STEP_S, np.inf]
            for index in range(1, len(times)):
                if times[index] < 1.93 and min(kinds[index - 1 : index + 1]) >= 0:
                    before, here, after = np.minimum(steps[index - 1 : index + 2], len(features[-1]) - 1) + count
                    rows.append((here, before, after, kinds[index - 1], kinds[index]))
            count += len(features[-1])
    return torch.from_numpy(np.concatenate(features)), torch.tensor(rows)


class Network(nn.Module):
    def __init__(self, features):
        super().__init__()
        self.sound = nn.Linear(features, WIDTH, bias=False)
        self.left, self.right = (
            nn.Embedding(len(KINDS), WIDTH, _weight=0.1 * torch.randn(len(KINDS), WIDTH)) for _ in "lr"
        )
        self.middle, self.score = nn.Linear(WIDTH, WIDTH // 2), nn.Linear(WIDTH // 2, 1, bias=False)

    def forward(self, rows, left, right):
        hidden = (self.sound(rows) + (self.left(left) + self.right(right))[:, None]).relu()
        kept = nn.functional.dropout(torch.ones(len(rows), 1, WIDTH), 0.15)
        return self.score(self.middle(hidden * kept).relu())[..., 0]


def main(data):
    torch.manual_seed(0)
    features, rows = examples(data / "speech/emodb", np.random.default_rng(0))
    network = Network(features.shape[1])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=STEPS)
    weights = 1 + 2 * (rows[:, 3:] == 0).any(dim=1).double()  # Edges of silence are few, and matter most.
    for _ in range(STEPS):
        here, before, after, left, right = rows[torch.multinomial(weights, BATCH, replacement=True)].T[..., None]
        steps = (here.round().long() + torch.arange(-REACH, REACH + 1)).clamp(0, len(features) - 1)
        scores = network(features[steps], left[:, 0].long(), right[:, 0].long())
        outside = 30.0 * ((steps < before) | (steps > after))
        target = (-0.5 * (steps - here) ** 2 - outside).softmax(dim=1).float()
        loss = nn.functional.cross_entropy(scores - outside, target)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    np.savez_compressed(WEIGHTS, **{name: array.half().numpy() for name, array in network.state_dict().items()})
    print(f"{len(rows) // COPIES} boundaries; last loss {loss.item():.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
