"""Sound as listeners get it: FLAC, which is lossless and plays in every browser, with no tags."""

import io

import av
import numpy as np

from loquela.audio.sound import Floats


def encode(samples: Floats, rate: int) -> bytes:
    """One channel, or a column for each of two."""
    layout, file = "stereo" if samples.ndim == 2 else "mono", io.BytesIO()
    whole = (np.clip(samples, -1, 1) * 32767).round().astype(np.int16).reshape(1, -1)
    with av.open(file, "w", format="flac", options={"fflags": "+bitexact", "metadata_header_padding": "0"}) as out:
        stream = out.add_stream("flac", rate=rate, layout=layout, format="s16")
        frame = av.AudioFrame.from_ndarray(whole, format="s16", layout=layout)
        frame.sample_rate = rate
        out.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
