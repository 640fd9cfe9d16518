"""How well noise, reverberation, clipping, bandwidth and hum are estimated, and what each does to the voice measures.

The voices are TIMIT's speakers and the sustained /a/ of minsk_als' controls, none of which trained anything. The rooms
are boxes simulated by image sources (Allen and Berkley 1979), not by the statistical model that training used.
"""

import itertools
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import soundfile
from harness import data_folder, print_table
from scipy import signal

import loquela
from loquela.audio import simulation
from loquela.audio.recorded import Recorded
from loquela.audio.sound import RATE, Sound

ROOMS = [(0.3, 0.15), (0.3, 0.5), (0.3, 2), (0.6, 0.15), (0.6, 0.5), (0.6, 2), (0.9, 1)]
"""The reverberation time that the walls are chosen for, and the distance to the microphone."""


def voices(data):
    def read(path):
        return Recorded.open(path).read().samples

    speech, audio = {}, data / "speech/timit/audio"
    for speaker in sorted({path.stem.split("_")[0] for path in audio.iterdir()}):
        speech[speaker] = np.concatenate([read(path) for path in sorted(audio.glob(f"{speaker}_s[ix]*"))[:3]])
    vowels = {}
    for path in sorted(data.glob("speech/minsk_als/audio/HC*_a.flac"))[:8]:
        samples = read(path)
        vowels[path.stem] = samples * np.minimum(1, np.hanning(len(samples)) * 100)
    for kind, found in (("speech", speech), ("vowel", vowels)):
        for name, samples in found.items():
            padded = np.pad(0.3 * samples / np.abs(samples).max(), (RATE // 2, RATE))
            yield kind, name, Sound(np.float32(padded + np.random.default_rng(0).normal(0, 1e-4, len(padded))), RATE)


def box(rng, rt60_s, distance):
    """An impulse response, its reverberation time by Schroeder's integral, and its C50."""
    size = rng.uniform([4, 3.5, 2.5], [7, 5, 3.2])
    source = size * rng.uniform(0.25, 0.4, 3)
    microphone = source + distance * np.array([0.8, 0.56, 0.2])
    surface = 2 * (size @ np.roll(size, 1))
    reflection = np.exp(-0.115 * size.prod() / surface / rt60_s)
    axes = []
    for length, here, there in zip(size, source, microphone, strict=True):
        n = np.arange(-(most := int(343 * rt60_s / length)), most + 1)
        axes.append((n * length + np.where(n % 2, length - here, here) - there, np.abs(n)))
    (x, i), (y, j), (z, k) = axes
    far = np.sqrt(x[:, None, None] ** 2 + y[:, None] ** 2 + z**2).ravel()
    bounces = (i[:, None, None] + j[:, None] + k).ravel()
    gains = reflection**bounces / far * np.where(bounces, rng.choice([-1, 1], len(far)), 1)
    response = np.bincount(np.rint((far - far.min()) / 343 * RATE).astype(int), gains)[: round(rt60_s * RATE)]
    left = np.cumsum(response[::-1] ** 2)[::-1]
    curve = 10 * np.log10(left[RATE // 200 :] / left[RATE // 200] + 1e-30)
    time = 3 * (np.argmax(curve < -25) - np.argmax(curve < -5)) / RATE
    return response, time, 10 * np.log10(left[0] / left[RATE // 20] - 1)


def variants(sound, rng):
    """Each condition's name, the sound in it, and the true values."""
    yield "as recorded", sound, {}
    power = np.mean(sound.frames(0.04) ** 2, axis=1)
    active = 10 * np.log10(power[power > power.max() / 100].mean() / power.mean())
    for kind, snr in [*itertools.product(["pink"], [40, 30, 20, 10]), ("white", 20), ("fan", 20), ("hum", 30)]:
        noisy = simulation.mix(sound, simulation.noise(kind, sound, rng), snr_db=snr - active)
        yield f"{kind} noise, {snr} dB", noisy, {"snr_db": snr}
    for rt60_s, distance in ROOMS:
        response, time, clarity = box(rng, rt60_s, distance)
        wet = signal.oaconvolve(sound.samples, response)[: len(sound.samples)]
        wet = Sound(np.float32(0.3 * wet / np.abs(wet).max()), RATE)
        yield f"room of {rt60_s} s, {distance} m", wet, {"reverberation_s": time, "clarity_db": clarity}
    for gain in (2, 6, 12):
        yield f"peaks {gain} dB too high", Sound(np.clip(sound.samples / 0.3 * 10 ** (gain / 20), -1, 1), RATE), {}
    yield "sampled at 8 kHz", sound.resampled(8000).resampled(RATE), {"bandwidth_hz": 4000}
    for kbps in (16, 24, 32, 64):
        yield f"Opus, {kbps} kbit/s", sound, {"kbps": kbps}


def write(path, sound, kbps):
    if kbps:
        soundfile.write(f"{path}.opus", sound.samples, RATE, "OPUS", format="OGG", compression_level=(256 - kbps) / 250)
    else:
        soundfile.write(f"{path}.wav", sound.samples, RATE)


def main():
    rng, rows = np.random.default_rng(1), []
    with tempfile.TemporaryDirectory() as folder:
        for kind, name, sound in voices(data_folder(__doc__)):
            for condition, changed, truth in variants(sound, rng):
                write(Path(folder, str(len(rows))), changed, truth.get("kbps"))
                rows.append(
                    {"kind": kind, "voice": name, "condition": condition} | {f"true_{k}": truth[k] for k in truth}
                )
        found = loquela.analyze(folder, measures=["voice"], transcribe=False, jobs=1).by_recording
    table = pd.DataFrame(rows).join(found.set_index(found["recording"].astype(int)))
    clean = table[table["condition"] == "as recorded"].set_index("voice").loc[table["voice"]].set_index(table.index)
    for name in ("jitter_local_pct", "shimmer_local_pct"):
        table[name] = 100 * (table[name] / clean[name] - 1)
    for name in ("hnr_db", "cpps_voiced_db"):
        table[name] -= clean[name]
    table["told"] = table["voice_caution"].notna() & (table["voice_caution"] != "")
    for kind, part in table.groupby("kind"):
        header = [kind, "jitter %", "shimmer %", "HNR dB", "CPPS dB", "cautioned or withheld", "estimate (truth)"]
        print_table(header, [row(*group) for group in part.groupby("condition", sort=False)])
    for name in ("snr_db", "reverberation_s", "clarity_db", "bandwidth_hz"):
        errors = (table[name] - table[f"true_{name}"]).abs().groupby(table["kind"]).median()
        print(f"median error of {name}:", errors.round(2).to_dict())


def row(condition, part):
    changes = part[["jitter_local_pct", "shimmer_local_pct", "hnr_db", "cpps_voiced_db"]].median()
    estimates = [
        f"{name} {part[name].median():.3g} ({truth:.3g})"
        for name in ("snr_db", "reverberation_s", "clarity_db")
        if (truth := part[f"true_{name}"].median()) == truth
    ]
    shown = "clipped_pct" if "peaks" in condition else "hum_db" if "hum" in condition else None
    estimates += [f"{shown} {part[shown].median():.0f}"] if shown else []
    cells = [f"{change:+.{digits}f}".replace("+nan", "") for change, digits in zip(changes, (0, 0, 1, 1), strict=True)]
    return [condition, *cells, f"{part['told'].sum()} of {len(part)}", ", ".join(estimates)]


if __name__ == "__main__":
    main()
