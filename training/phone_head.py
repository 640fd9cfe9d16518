"""Train the small network that turns the encoder's features into phone posteriors. See `phone_scenes.py`."""

import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional

WEIGHTS = Path(__file__).parents[1] / "src/loquela/recognition/alignment/phone_head.npz"
WIDTH, TAPS, PHONES = 224, 5, 40
EPOCHS, BATCH, LENGTH = 6, 32, 64


class Head(nn.Module):
    def __init__(self, features):
        super().__init__()
        self.narrow = nn.Linear(features, WIDTH)
        self.context = nn.Conv1d(WIDTH, WIDTH, TAPS, padding=TAPS // 2)
        self.phones = nn.Linear(WIDTH, PHONES)

    def forward(self, rows):
        rows = functional.dropout(functional.gelu(self.narrow(rows), approximate="tanh"), 0.15, self.training)
        rows = rows + functional.gelu(self.context(rows.transpose(1, 2)).transpose(1, 2), approximate="tanh")
        return self.phones(functional.dropout(rows, 0.1, self.training)).float().log_softmax(-1)


def loss_of(posteriors, phones, quality):
    """Cross-entropy, in which a phone that the experts marked down counts as partly another, unknown one."""
    own = posteriors.gather(-1, phones)
    right = quality**3
    return -(right * own + 3 * (1 - right) * torch.log1p(-0.999 * own.exp())).mean()


def main(work):
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    targets = np.load(work / "targets.npz")
    phones, quality = torch.from_numpy(targets["phones"]), torch.from_numpy(targets["quality"]).float()
    features = torch.from_numpy(np.memmap(work / "features.f16", np.float16, "c").reshape(len(phones), -1))
    unseen = targets["held_out"]
    usable = np.convolve(unseen, np.ones(LENGTH), "valid") == 0
    spoken = np.convolve(targets["phones"][:, 0] != PHONES - 1, np.ones(LENGTH), "valid") > 0
    starts = np.flatnonzero(usable & (spoken | (rng.random(len(usable)) < 0.5)))
    head = Head(features.shape[1])
    steps = EPOCHS * len(starts) // (BATCH * LENGTH)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.15, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps, pct_start=0.1)
    for step in range(steps):
        frames = torch.from_numpy(rng.choice(starts, BATCH)[:, None] + np.arange(LENGTH))
        with torch.autocast("cpu", torch.bfloat16):
            loss = loss_of(head(features[frames].bfloat16()), phones[frames], quality[frames])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 500 == 0:
            print(f"step {step} of {steps}: loss {loss.item():.3f}", flush=True)
    head.eval()
    with torch.no_grad():
        clean = features[: targets["clean"].sum()].split(targets["clean"].tolist())
        posteriors = torch.cat([head(rows[None].float())[0] for rows in clean]).numpy()
    chances = np.exp(posteriors[:, :-1]).sum(axis=0)
    priors = 0.7 * chances / chances.sum() + 0.3 / len(chances)  # Evened out, since other languages have other shares.
    weights = {name: array.half().numpy() for name, array in head.state_dict().items()}
    np.savez_compressed(WEIGHTS, priors=priors, **weights)
    truth, unseen = targets["phones"][: len(posteriors), 0], unseen[: len(posteriors)]
    for name, chosen in (("training", ~unseen), ("held-out", unseen)):
        right = (posteriors.argmax(axis=1) == truth)[chosen & (truth != PHONES - 1)]
        print(f"{name} speakers: {right.mean():.1%} of the frames of speech agree with the labels")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
