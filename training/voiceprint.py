"""Train the voice network on speechocean762's training speakers and on EmoDB.

    PYTHONPATH=benchmarks python training/voiceprint.py DATA SCRATCH

Needs PyTorch and praat-parselmouth. Playing a voice faster or slower makes another speaker of another size, which
multiplies the speakers by seven. Raising its pitch alone, as adults do for children, leaves speaker and role as they
were. Each crop then goes through a simulated room, noise and microphone.
"""

import argparse
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import parselmouth
import torch
from scipy import fft
from scipy.ndimage import maximum_filter1d
from speechocean_speakers import clips
from torch import nn
from torch.nn import functional as F

from loquela.audio import simulation
from loquela.audio.intensity import track_intensity
from loquela.audio.recorded import Recorded
from loquela.audio.sound import RATE, Sound
from loquela.recognition.speakers import voiceprint

CROP = 25_600
SOURCE_LENGTHS = (22_000, 23_760, 25_600, 27_648, 30_000, 32_400, 20_736)
"""So many samples, played in the time of one crop."""
SPEED_ODDS = np.array([1, 1, 3, 1, 1, 1.3, 0.7]) / 9
GROUPS, SPEAKERS_IN_GROUP = 3, 16
WIDTH, COORDINATES = 224, 48


def without_pauses(samples):
    level = track_intensity(Sound(samples, RATE))
    threshold = max(np.quantile(level, 0.95) - 25, np.quantile(level, 0.1) + 8)
    return samples[np.repeat(maximum_filter1d(level > threshold, 17), RATE // 100)[: len(samples)]]


def with_other_pitch(samples, child, rng):
    sound = parselmouth.Sound(samples.astype(float), RATE)
    pitch = sound.to_pitch(0.02, 70, 600)
    median = parselmouth.praat.call(pitch, "Get quantile", 0, 0, 0.5, "Hertz")
    factor = np.exp(rng.uniform(*np.log((0.8, 1.5) if child else (0.85, 1.8))))
    try:
        changed = parselmouth.praat.call([sound, pitch], "Change gender", 1, median * factor, rng.uniform(1, 1.5), 1)
    except parselmouth.PraatError:  # too little of it is voiced
        return samples
    return changed.values[0].astype(np.float32)


def prepare(data):
    """For each speaker: age, sex, their speech in one piece, and some of it at other pitches."""
    emodb = pd.read_csv(data / "speech/emodb/index.csv", dtype={"speaker": str})
    emodb["path"] = [data / "speech/emodb" / file for file in emodb.file]
    rng, speakers = np.random.default_rng(0), []
    for _, rows in pd.concat([clips(data).query("part == 'train'"), emodb]).groupby("speaker"):
        age, sex = rows.age.iloc[0], rows.sex.iloc[0]
        plain = [without_pauses(Recorded.open(path).read().samples) for path in rows.path]
        plain = [samples / np.std(samples) for samples in plain if len(samples) > RATE // 2]
        shifted = [with_other_pitch(samples, age < 13, rng) for samples in plain]
        speakers.append((age, sex, np.concatenate(plain), np.concatenate(shifted)))
    return speakers


def childness(age, sex, speed):
    """1 for a child, 0 for an adult and -1 in between, by the log of the formants' scale over a woman's."""
    if 12 < age < 18:
        return -1
    scale = np.log(speed) + (0.23 - 0.02 * (age - 6) if age <= 12 else 0 if sex == "f" else -0.17)
    return 1 if scale > (0.12 if age <= 12 else 0.2) else 0 if scale < 0.01 else -1


class Batches:
    """Groups of speakers who share a room, a noise and a microphone, with two crops of each."""

    def __init__(self, speakers, rng):
        self.speakers, self.rng = speakers, rng
        times = np.exp(np.linspace(np.log(0.12), np.log(0.9), 30))
        self.rooms = [[self._response(rt60, direct) for _ in range(16)] for rt60 in times for direct in (-3, 4, 12)]
        like = Sound(np.zeros(8 * CROP, np.float32), RATE)
        self.noises = [simulation.noise(kind, like, rng).samples for kind in simulation.NOISES * 12]

    def _response(self, rt60_s, direct_db):
        response = simulation.impulse_response(self.rng, rt60_s=rt60_s, direct_db=direct_db + self.rng.normal(0, 2))
        return fft.rfft(response / np.linalg.norm(response), CROP)

    def _microphone(self):
        rng, impulse = self.rng, Sound(np.eye(1, CROP, CROP // 2, dtype=np.float32)[0], RATE)
        gains = (rng.normal(0, 3, 8) + rng.normal(0, 1.2) * np.arange(8)) * (rng.random() < 0.8)
        low, high = rng.uniform(50, 330) if rng.random() < 0.3 else 20, rng.uniform(3400, 6500)
        shaped = simulation.equalise(impulse, gains, low_hz=low, high_hz=high if rng.random() < 0.15 else np.inf)
        return np.abs(fft.rfft(shaped.samples))

    def _group(self):
        rng, spectra, labels = self.rng, np.zeros((2 * SPEAKERS_IN_GROUP, CROP // 2 + 1), np.complex64), []
        room = self.rooms[rng.integers(len(self.rooms))] if rng.random() < 0.75 else None
        for place, who in enumerate(rng.choice(len(self.speakers), SPEAKERS_IN_GROUP, replace=False)):
            age, sex, *versions = self.speakers[who]
            speed = rng.choice(len(SOURCE_LENGTHS), p=SPEED_ODDS)
            length = SOURCE_LENGTHS[speed]
            for row in spectra[2 * place : 2 * place + 2]:
                source = versions[int(rng.random() < 0.3)]
                start = rng.integers(len(source) - length)
                spectrum = fft.rfft(source[start : start + length])[: len(row)]
                row[: len(spectrum)] = spectrum * 10 ** (rng.normal(0, 4) / 20)
                if room:
                    row *= room[rng.integers(len(room))]
                labels.append((who * len(SOURCE_LENGTHS) + speed, childness(age, sex, length / CROP)))
        noise, gain = self.noises[rng.integers(len(self.noises))], np.float32(10 ** (-rng.triangular(4, 20, 50) / 20))
        samples = fft.irfft(spectra * self._microphone(), CROP)
        samples /= samples.std()
        samples += gain * np.array([noise[start : start + CROP] for start in rng.integers(0, 7 * CROP, len(samples))])
        levels = voiceprint.band_levels(Sound(samples.ravel(), RATE))
        return voiceprint.features(levels.reshape(len(samples), -1, voiceprint.BANDS)), labels

    def draw(self):
        features, labels = zip(*(self._group() for _ in range(GROUPS)), strict=True)
        return torch.from_numpy(np.concatenate(features)), *torch.from_numpy(np.concatenate(labels)).T


class Layer(nn.Module):
    """A convolution over time, as one matrix product, and batch normalisation."""

    def __init__(self, inputs, outputs, taps=1, dilation=1, stride=1):
        super().__init__()
        self.taps, self.dilation, self.stride = taps, dilation, stride
        self.linear, self.norm = nn.Linear(taps * inputs, outputs, bias=False), nn.BatchNorm1d(outputs)

    def forward(self, rows):
        reach, count = self.taps // 2 * self.dilation, rows.shape[1]
        padded = F.pad(rows, (0, 0, reach, reach))
        starts = range(0, 2 * reach + 1, self.dilation)
        mixed = self.linear(torch.cat([padded[:, start : start + count : self.stride] for start in starts], -1))
        return self.norm(mixed.flatten(0, 1)).view_as(mixed)

    def folded(self):
        scale = self.norm.weight / (self.norm.running_var + self.norm.eps).sqrt()
        weight = (self.linear.weight.T * scale).reshape(self.taps, -1, len(scale))
        return {"weight": weight, "bias": self.norm.bias - self.norm.running_mean * scale}


class Network(nn.Module):
    def __init__(self):
        super().__init__()
        self.first = Layer(voiceprint.BANDS + 1, WIDTH, 5, stride=2)
        for index, dilation in enumerate(voiceprint.DILATIONS):
            self.add_module(f"block{index}", Layer(WIDTH, WIDTH, 3, dilation))
        self.wide, self.last = Layer(WIDTH, 512), Layer(512, 2 + COORDINATES)

    def forward(self, features):
        first, *blocks, wide, last = self.children()
        hidden = first(features).relu()
        for block in blocks:
            hidden = hidden + block(hidden).relu()
        return last(wide(hidden).relu())


def pooled(rows):
    weight = rows[..., :1].sigmoid()
    means = (weight * rows[..., 1:]).sum(-2) / weight.sum(-2)
    return 3 * means[..., 0], F.normalize(means[..., 1:], dim=-1)


def losses(rows, centres, speaker, child):
    """Name the speaker, find them again within the group, and tell the role: from whole crops and from quarters."""
    odds, whole = pooled(rows)
    short_odds, short = pooled(rows.unflatten(1, (4, -1)))
    centres = F.normalize(centres, dim=-1).T
    naming = F.cross_entropy(20 * (whole @ centres - 0.15 * F.one_hot(speaker, centres.shape[1])), speaker)
    naming += 0.5 * F.cross_entropy(16 * short.flatten(0, 1) @ centres, speaker.repeat_interleave(4))
    pairs = whole.view(GROUPS, SPEAKERS_IN_GROUP, 2, -1)
    alike = 14 * pairs[:, :, 0] @ pairs[:, :, 1].mT
    finding = -(alike.log_softmax(1) + alike.log_softmax(2)).diagonal(dim1=1, dim2=2).mean() / 2
    known = child >= 0
    both = torch.cat([odds[:, None].expand(-1, 4), short_odds], 1)[known]
    role = F.binary_cross_entropy_with_logits(both, (0.01 + 0.98 * child[known, None]).expand_as(both))
    return torch.stack([naming, finding, role])


def train(speakers, steps):
    torch.manual_seed(0)
    batches, network = Batches(speakers, np.random.default_rng(1)), Network()
    centres = nn.Parameter(0.1 * torch.randn(len(speakers) * len(SOURCE_LENGTHS), COORDINATES))
    optimiser = torch.optim.AdamW([*network.parameters(), centres], weight_decay=0.08, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=steps, pct_start=0.1)
    recent = []
    for step in range(1, steps + 1):
        features, speaker, child = batches.draw()
        bands = torch.arange(voiceprint.BANDS + 1) - torch.randint(-8, voiceprint.BANDS - 6, (len(features), 1, 1))
        with torch.autocast("cpu", torch.bfloat16):
            rows = network(features * ((bands < 0) | (bands >= torch.randint(0, 7, (len(features), 1, 1)))))
        parts = losses(rows.float(), centres, speaker, child)
        optimiser.zero_grad()
        (parts @ torch.tensor([1.0, 1.0, 3.0])).backward()
        optimiser.step()
        schedule.step()
        recent.append(parts.detach())
        if step % 200 == 0:
            print(step, torch.stack(recent[-200:]).mean(0).numpy().round(3), flush=True)
    return network


def save(network):
    with torch.no_grad():
        arrays = {f"{name}.{kind}": a for name, layer in network.named_children() for kind, a in layer.folded().items()}
        for name in ("last.weight", "last.bias"):
            arrays[name][..., 1] *= 3
    np.savez_compressed(voiceprint.WEIGHTS, **{name: array.half().numpy() for name, array in arrays.items()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("scratch", type=Path, help="a file in which the prepared speech is kept")
    parser.add_argument("--steps", type=int, default=5000)
    arguments = parser.parse_args()
    if not arguments.scratch.exists():
        arguments.scratch.write_bytes(pickle.dumps(prepare(arguments.data)))
    save(train(pickle.loads(arguments.scratch.read_bytes()), arguments.steps))
