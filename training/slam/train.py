"""Train the network of `loquela.measures.intonation.slam` on what `synthesise.py` made. Needs PyTorch.

python training/slam/train.py SPEAKERS.npz OUT.npz
"""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

STEPS, BATCH, WIDTH, POOLED = 8000, 32, 128, 32


class Network(nn.Module):
    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.reader = nn.Sequential(
            nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 2 * POOLED)
        )
        self.judge = nn.Sequential(nn.Linear(POOLED, WIDTH), nn.ReLU(), nn.Linear(WIDTH, 6))
        self.direct = nn.Linear(POOLED, 6)

    def forward(self, statements: Tensor) -> Tensor:
        found, attention = self.reader(statements).chunk(2, dim=-1)
        pooled = (found * attention.softmax(dim=1)).sum(dim=1)
        return self.judge(pooled) + self.direct(pooled)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speakers", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    inputs, targets = (torch.from_numpy(array) for array in np.load(options.speakers).values())
    network, held_out = Network(inputs.shape[-1]), 500
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.004, total_steps=STEPS, pct_start=0.05)
    for step in range(1, STEPS + 1):
        speakers = torch.randint(held_out, len(inputs), (BATCH,))
        statements = torch.randperm(inputs.shape[1])[: (12, 32, 64, 64)[step % 4]]
        optimiser.zero_grad()
        nn.functional.smooth_l1_loss(
            network(inputs[speakers][:, statements].float()), targets[speakers], beta=0.2
        ).backward()
        optimiser.step()
        schedule.step()
        if step % (STEPS // 5) == 0:
            with torch.no_grad():
                errors = network(inputs[:held_out].float()) - targets[:held_out]
            print(
                step,
                "RMS error, % of typical pitch:",
                (25 * errors.square().mean(0).sqrt()).numpy().round(1),
                flush=True,
            )
    np.savez_compressed(options.out, **{name: tensor.numpy() for name, tensor in network.state_dict().items()})


if __name__ == "__main__":
    main()
