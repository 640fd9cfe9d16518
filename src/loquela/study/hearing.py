"""What the audit needs of a recording, kept in the cache so that whoever has the sound decoded can supply it."""

from msgspec import Struct

from loquela.audio.ambience import Ambience, ambience_of
from loquela.audio.recorded import Recorded
from loquela.study.cache import Cache, code_version


class Heard(Struct, frozen=True):
    """One recording."""

    ambience: Ambience
    format: tuple[str, ...]
    """Its codec, rate and channels, in words."""


def _name(content: str) -> str:
    return Cache.name(content, content, "ambience", code_version("audio"))


def heard_before(content: str, store: Cache) -> Heard | None:
    return store.get(_name(content), Heard)


def hearing(sound: Recorded, content: str, store: Cache) -> Heard:
    """Of the mix of all channels. `content` is the file's hash."""
    if heard := heard_before(content, store):
        return heard
    ambience, media = ambience_of(sound.through(None)), sound.media
    assert media is not None
    channels = "mono" if media.channels == 1 else f"{media.channels} channels"
    store.put(_name(content), heard := Heard(ambience, (media.codec, f"{media.rate:,} Hz", channels)))
    return heard
