"""Every feature, as it is called through each interface, with its input and its peers."""

import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import speed_inputs as inputs
from transcription import half_precision

HERE = Path(__file__).parent.absolute()
PEERS = HERE / "speed_peers.py"
FORMULA = "y ~ group * activity + age + (activity | child)"


@dataclass(frozen=True)
class Feature:
    name: str
    make: Callable[[Path, Path, int], str]
    command: str = ""
    call: str = ""
    """What follows `loquela.` in Python."""
    browser: str = ""
    """A job of `speed_browser.py`."""
    peers: dict[str, list[str]] = field(default_factory=dict)
    settings: str = ""
    """The study's `loquela.toml`, which all three interfaces read."""


def script(label: str, name: str) -> dict[str, list[str]]:
    return {label: [sys.executable, "-W", "ignore", str(PEERS), name]}


def with_torch(label: str) -> dict[str, list[str]]:
    """It takes part where TORCH_PYTHON names a Python that has it. In ours, spaCy would import PyTorch too."""
    if not (python := os.environ.get("TORCH_PYTHON")):
        return {}
    return {label: ["sh", "-c", '"$1" "$0" language && "$2" "$0" meaning', str(PEERS), sys.executable, python]}


def r(label: str, code: str) -> dict[str, list[str]]:
    """R takes part where `Rscript` is on the PATH."""
    program = f"suppressMessages(library({label})); d <- read.csv('table.csv'); {code}"
    return {f"R's {label}": ["Rscript", "-e", program]} if shutil.which("Rscript") else {}


def analyze(name: str, make: Callable[[Path, Path, int], str], measures: str, **more) -> Feature:
    settings = f'measures = "{measures}"\n' + more.pop("settings", "")
    return Feature(f"analyze {name}", make, "analyze study", "analyze('study')", settings=settings, **more)


def with_whisper(data: Path, folder: Path, scale: int) -> str:
    half_precision("base", folder / "whisper")
    return inputs.bare_session(data, folder, scale)


# fmt: off
FEATURES = (
    analyze("language", inputs.narratives, "language", peers=script("pylangacq, spaCy", "language")),
    analyze("transcripts", inputs.narratives, "", browser="analyze", peers=with_torch("those, sentence-transformers")),
    analyze("prosody", inputs.clips, "prosody", peers=script("Praat", "prosody")),
    analyze("alignment", inputs.clips, "timing,pronunciation", peers=script("pocketsphinx", "alignment")),
    analyze("clips", inputs.clips, "", peers=script("Praat, librosa, pocketsphinx", "sound")),
    analyze("voice", inputs.one_voice, "voice,spectrum", settings="transcribe = false",
            peers=script("Praat, librosa", "voice")),
    analyze("session", inputs.session, "", browser="analyze", peers=script("all of those", "chain")),
    Feature("pitch", inputs.stereo, "pitch study --out out", "pitch('study', out='out')",
            peers=script("Praat", "pitch")),
    Feature("transcribe", with_whisper, "transcribe study", "transcribe('study')", "transcribe",
            script("faster-whisper", "whisper"), 'model = "base"'),
    Feature("prompts", inputs.unlabelled_clips, "prompts study prompts.txt --out out.csv",
            "prompts('study', 'prompts.txt', out='out.csv')"),
    Feature("convert", inputs.one_transcript, "convert talk.cha talk.eaf", "convert('talk.cha', 'talk.eaf')",
            peers=script("pylangacq", "convert")),
    Feature("export", inputs.narratives, "export study --format eaf --out out",
            "export('study', format='eaf', out='out')", "export", script("pylangacq", "export")),
    Feature("review", inputs.session, browser="review"),
    Feature("match", inputs.people, "match table.csv --group group --on age,iq --out out.csv",
            "match('table.csv', group='group', on='age,iq')"),
    Feature("compare", inputs.people, "compare table.csv --group group --out out",
            "compare('table.csv', group='group')", peers=script("SciPy", "compare")),
    Feature("mixed", inputs.utterances, f"mixed table.csv '{FORMULA}' --out out", f"mixed('table.csv', '{FORMULA}')",
            peers=script("statsmodels", "mixed") | r("lmerTest", f"m <- lmer({FORMULA}, d); summary(m); anova(m)")),
    Feature("ratings", inputs.ratings, "ratings table.csv --item item --rater rater --score score --out out",
            "ratings('table.csv', item='item', rater='rater', score='score')",
            peers=r("lme4", "m <- ranef(lmer(score ~ (1 | item) + (1 | rater), d))")),
    Feature("listen create", inputs.clips, "listen create study --out listening",
            "create_listening('study', out='listening')"),
    Feature("listen serve", inputs.listening, browser="listen"),
    Feature("listen export", inputs.rated_listening, "listen export listening --out out",
            "export_listening('listening', out='out')"),
    Feature("audit", inputs.clips, "audit study --out out", "audit('study', group='group')"),
    Feature("train", inputs.narratives, "train study --target group --out out", "train('study', target='group')",
            settings='measures = "language"'),
    Feature("predict", inputs.narratives_and_model, "predict model study --out out.csv", "predict('model', 'study')"),
    Feature("norms", inputs.narratives, "norms study --out out.json", "norms('study')",
            settings='measures = "language"'),
)
# fmt: on
