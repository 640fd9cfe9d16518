"""When a recording cannot support the voice measures. docs/benchmarks/voice.md shows the harm at each limit."""

from collections.abc import Sequence

from msgspec import Struct

from loquela.measures.declaration import Caution

LEAST_SNR_DB = 25
LEAST_CLARITY_DB = 18
HARMLESS_CLIPPED_PCT = 5
LEAST_BANDWIDTH_HZ = 4300
LEAST_KBPS = 40

_CAUTIONS = (
    Caution("noise", f"the voice is under {LEAST_SNR_DB} dB above the noise", "record in a quieter place"),
    Caution("reverberation", "the room echoes", "bring the microphone close to the mouth"),
    Caution("clipping", "some peaks are cut off", "turn the input level down"),
    Caution("narrow band", "the high frequencies are missing, as on a telephone", "record at 16 kHz or more"),
    Caution("compression", "the sound is strongly compressed", "record as WAV or FLAC"),
)


class Setting(Struct, frozen=True):
    """How one sample was recorded."""

    facts: dict[str, float | None]
    """The measures that are about the recording."""
    bandwidth_hz: float
    lossy_kbps: float | None

    def faults(self) -> list[bool]:
        """In the order of the cautions."""
        snr_db, clarity_db, clipped_pct = (self.facts[name] for name in ("snr_db", "clarity_db", "clipped_pct"))
        return [
            snr_db is not None and snr_db < LEAST_SNR_DB,
            clarity_db is not None and clarity_db < LEAST_CLARITY_DB,
            clipped_pct is not None and clipped_pct > HARMLESS_CLIPPED_PCT,
            self.bandwidth_hz < LEAST_BANDWIDTH_HZ,
            self.lossy_kbps is not None and self.lossy_kbps < LEAST_KBPS,
        ]


def caution_for(settings: Sequence[Setting]) -> Caution | None:
    """Every fault of any of the samples."""
    found = [caution for place, caution in enumerate(_CAUTIONS) if any(s.faults()[place] for s in settings)]
    if not found:
        return None
    return Caution(
        "; ".join(caution.label for caution in found),
        f"The voice measures reflect the recording as well as the voice: {'; '.join(c.cause for c in found)}.",
        f"Compare only with recordings that were made alike, or {' and '.join(c.remedy for c in found)}.",
    )
