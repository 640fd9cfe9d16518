"""Downloads from the Hugging Face hub."""

import errno
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

from loquela.pretrained.store import Unreachable, announce

_ANSWER_WITHIN_S = 15


def download(repository: str, patterns: list[str], into: Path, *, first_of: Sequence[list[str]] = ()) -> Path:
    """Those files of a repository that match a pattern, in a folder. The size is announced and progress is shown.

    Of the further lists of patterns in `first_of`, only the first that matches anything counts.
    """
    import huggingface_hub as hub

    with _reaching(repository):
        found = hub.model_info(repository, timeout=_ANSWER_WITHIN_S)
        names = [file.rfilename for file in found.siblings or []]
        wanted, *others = ([n for n in names if any(fnmatchcase(n, p) for p in each)] for each in (patterns, *first_of))
        wanted += next(filter(None, others), [])
        sizes = (hub.get_hf_file_metadata(hub.hf_hub_url(repository, name)).size for name in wanted)
        announce(repository, sum(size or 0 for size in sizes))
        for name in wanted:
            hub.hf_hub_download(repository, name, local_dir=into)
    return into


@contextmanager
def _reaching(repository: str) -> Iterator[None]:
    from huggingface_hub.errors import HfHubHTTPError

    try:
        yield
    except HfHubHTTPError as error:
        status = error.response.status_code
        if status in (401, 403, 404):
            raise Unreachable(f"the model hub has no {repository} or does not hand it over ({status})") from error
        raise Unreachable(f"the model hub answers with an error ({status})") from error
    except Exception as error:  # The hub's client passes on the errors of whichever HTTP library it is built on.
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES):
            raise
        raise Unreachable("the model hub cannot be reached") from error
