"""Train the network of `loquela.audio.pitch.network` on folders that `examples.py` made. Needs PyTorch.

python training/pitch/train.py OUT.npz HELD_OUT_FOLDER FOLDER... --steps N [--start WEIGHTS.npz]
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

# These three repeat the package's constants, as it need not be installed beside PyTorch.
DILATIONS = (1, 2, 5, 12, 1)
OFFSETS = 11
OFFSET_UNIT = 0.03

WIDTH, EMBEDDING = 64, 32
BATCH, FRAMES = 12, 200
NAMES = ("levels", "candidates", "periodicity", "voiced", "pitch")


class Network(nn.Module):
    def __init__(self, levels: int, features: int) -> None:
        super().__init__()
        self.inner, self.embed = nn.Linear(features, 48), nn.Linear(48, EMBEDDING)
        self.attend = nn.Linear(EMBEDDING, 1)
        self.frame = nn.Linear(levels + EMBEDDING, WIDTH)
        self.context = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.voicing, self.back = nn.Linear(WIDTH, 1), nn.Linear(WIDTH, EMBEDDING)
        self.again, self.choose = nn.Linear(EMBEDDING, EMBEDDING), nn.Linear(EMBEDDING, 1 + OFFSETS)

    def forward(self, levels: Tensor, periodicity: Tensor, absent: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        embedded = self.embed(self.inner(periodicity).relu()).relu()
        first = self.attend(embedded)[..., 0] - 30 * absent
        pooled = (first.softmax(-1)[..., None, :] @ embedded)[..., 0, :]
        state = self.frame(torch.cat([levels, pooled], -1)).relu()
        for layer, step in zip(self.context, DILATIONS, strict=True):
            padded = functional.pad(state, (0, 0, step, step))
            state = state + layer(torch.cat([padded[:, : -2 * step], state, padded[:, 2 * step :]], -1)).relu()
        chosen = self.choose((self.again(embedded) + self.back(state)[..., None, :]).relu()).float()
        weights = chosen[..., 1:] - chosen[..., 1:].mean(-1, keepdim=True) + 1 / OFFSETS
        offsets = (weights * periodicity[..., :OFFSETS]).sum(-1) * OFFSET_UNIT
        return self.voicing(state)[..., 0].float(), first.float(), chosen[..., 0] - 30 * absent, offsets


def losses(network: Network, batch: list[Tensor]) -> tuple[Tensor, dict[str, Tensor]]:
    levels, candidates, periodicity, voiced, pitch = batch
    with torch.autocast("cpu", torch.bfloat16, enabled=network.training):
        voicing, first, scores, offsets = network(levels, periodicity, candidates == 0)
    known = ~voiced.isnan()
    voicing_loss = functional.binary_cross_entropy_with_logits(voicing[known], voiced[known])
    error = (candidates.clamp(min=1) / pitch.nan_to_num(1e6)[..., None]).log()
    right = error.abs() < 0.12
    usable = right.any(-1) & (voiced > 0.5)
    first, scores, right, error = first[usable], scores[usable], right[usable], (error + offsets)[usable]
    choice_loss = sum(
        weight * (logits.logsumexp(-1) - (logits - 50 * ~right).logsumexp(-1)).mean()
        for weight, logits in ((0.2, first), (0.7, scores))
    )
    fine = ((scores - 50 * ~right).softmax(-1) * error.abs().clamp(max=0.15)).sum(-1).mean()
    wrong = ~right.gather(1, scores.argmax(-1, keepdim=True))
    figures = {"voicing loss": voicing_loss, "voicing %": 100 * ((voicing > 0) != (voiced > 0.5))[known].float().mean()}
    figures |= {"choice %": 100 * wrong.float().mean(), "cents": fine * 1200 / np.log(2)}
    return voicing_loss + choice_loss + 8 * fine, figures


def draw(folders: list[list[np.ndarray]], rng: np.random.Generator, count: int) -> list[Tensor]:
    sizes, rows = np.array([folder[-1].size for folder in folders]), []
    for choice in rng.choice(len(folders), count, p=sizes / sizes.sum()):
        scenes, length = folders[choice][-1].shape
        scene, start = rng.integers(scenes), rng.integers(-FRAMES // 2, length - FRAMES // 2)
        start = np.clip(start, 0, length - FRAMES)
        rows.append([array[scene, start : start + FRAMES] for array in folders[choice]])
    return [torch.from_numpy(np.stack(column)).float() for column in zip(*rows, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--start", type=Path)
    parser.add_argument("--rate", type=float, default=0.01)
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    rng = np.random.default_rng(options.steps)
    held_out, *folders = ([np.load(path / f"{name}.npy", "r") for name in NAMES] for path in options.folders)
    check = draw([held_out], np.random.default_rng(0), 400)
    network = Network(check[0].shape[-1], check[2].shape[-1])
    if options.start:
        network.load_state_dict({name: torch.tensor(array) for name, array in np.load(options.start).items()})
    # Muon reaches a given loss in far fewer steps than Adam, but is only for the matrices of hidden layers.
    hidden = [weight for weight in network.parameters() if weight.ndim == 2 and len(weight) >= EMBEDDING]
    rest = [weight for weight in network.parameters() if all(weight is not other for other in hidden)]
    optimisers = (
        torch.optim.Muon(hidden, options.rate, weight_decay=0.02),
        torch.optim.AdamW(rest, 0.3 * options.rate, weight_decay=0.01),
    )
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 50, 1 - step / options.steps))
        for optimiser in optimisers
    ]
    for step in range(1, options.steps + 1):
        network.zero_grad()
        losses(network.train(), draw(folders, rng, BATCH))[0].backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        for optimiser, schedule in zip(optimisers, schedules, strict=True):
            optimiser.step()
            schedule.step()
        if step % (options.steps // 5) == 0:
            with torch.no_grad():
                figures = losses(network.eval(), check)[1]
            print(step, *(f"{name} {value:.3f}" for name, value in figures.items()), sep="  ", flush=True)
    np.savez_compressed(options.out, **{name: tensor.numpy() for name, tensor in network.state_dict().items()})


if __name__ == "__main__":
    main()
