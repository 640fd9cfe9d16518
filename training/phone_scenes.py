"""Make what `phone_head.py` trains on: the encoder's features of clips and of spliced scenes, and their targets.

    python training/phone_scenes.py DATA WORK
    python training/phone_head.py WORK     # needs PyTorch

WORK keeps the features, 2.5 GB. The two steps take about 12 minutes on one core.
"""

import sys
from pathlib import Path

import numpy as np
from phone_clips import labelled

from loquela.audio.simulation import Setup
from loquela.audio.sound import RATE, Sound
from loquela.recognition.alignment.encoder import encode
from loquela.recognition.alignment.phoneset import SILENCE

SCENE_S = 12
FRAME = RATE // 100


def scenes(clips, rng):
    """Sounds, each with its clips: which, the frame that its start falls on, and how much it is sped up."""
    for number, clip in enumerate(clips):
        yield clip.sound, [(number, 0, 1.0)]
    waiting = [n for n, clip in enumerate(clips) if not clip.held_out for _ in range(1 if clip.scores else 4)]
    rng.shuffle(waiting)
    while waiting:
        samples, placed = np.zeros(SCENE_S * RATE), []
        time = rng.uniform(-1, 1)
        while waiting and time < SCENE_S - 1:
            clip, speed = clips[waiting[-1]], rng.uniform(0.88, 1.15 if clips[waiting[-1]].warp > 1.1 else 1.3)
            spoken = np.flatnonzero(clip.phones != SILENCE)[[0, -1]] / speed
            voice = Sound(clip.sound.samples, round(RATE * speed)).resampled(RATE).samples
            frames = np.arange(len(voice)) / FRAME
            voice = voice * np.interp(frames, np.repeat(spoken, 2) + np.array([-20, -8, 8, 20]), [0, 1, 1, 0])
            start = round(100 * time - spoken[0])
            places = np.arange(len(voice)) + start * FRAME
            inside = (places >= 0) & (places < len(samples))
            samples[places[inside]] += voice[inside] / voice.std() * 10 ** (rng.normal(0, 4) / 20)
            placed.append((waiting.pop(), start, speed))
            time += np.ptp(spoken) / 100 + rng.choice([rng.uniform(-1, 0), rng.exponential(0.7)], p=[0.2, 0.8])
        yield Setup.random(rng).record(Sound((samples / 100).astype(np.float32), RATE), rng), placed
    for _ in range(25):
        hiss = Sound(rng.normal(0, 1e-2, SCENE_S * RATE).astype(np.float32), RATE)
        noises = ((rng.choice(["clatter", "traffic", "fan", "hum", "coloured"]), rng.uniform(-50, -10)),)
        yield Setup(noises=noises).record(hiss, rng), []


def targets(clips, placed, count):
    """For each 20 ms, the phone and its quality at four places: 5 ms before and after, in up to two voices."""
    phones, quality = np.full((count, 2, 2), SILENCE), np.ones((count, 2, 2))
    for number, start, speed in placed:
        clip = clips[number]
        frames = (2 * np.arange(count)[:, None] + [-0.6, 0.6] - start) * speed
        frames = np.clip(np.rint(frames).astype(int), -1, len(clip.phones))
        said, good = np.append(clip.phones, SILENCE)[frames], np.append(clip.quality, 1)[frames]
        for voice, free in enumerate([phones[..., 0] == SILENCE, True]):
            here = (said != SILENCE) & free
            phones[here, voice], quality[here, voice] = said[here], good[here]
    return phones.reshape(count, 4), quality.reshape(count, 4)


def main(data, work):
    work.mkdir(parents=True, exist_ok=True)
    clips, layout = list(labelled(data)), []
    with (work / "features.f16").open("wb") as file:
        for sound, placed in scenes(clips, np.random.default_rng(0)):
            features = encode(sound).astype(np.float16)
            features.tofile(file)
            layout.append((placed, len(features)))
    phones, quality = (np.concatenate(part) for part in zip(*(targets(clips, *scene) for scene in layout), strict=True))
    unseen = np.repeat([bool(placed) and clips[placed[0][0]].held_out for placed, _ in layout], [n for _, n in layout])
    clean = [count for _, count in layout[: len(clips)]]
    np.savez(work / "targets.npz", phones=phones, quality=quality, held_out=unseen, clean=clean)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
