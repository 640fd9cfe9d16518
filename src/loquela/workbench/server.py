"""Starting the workbench."""

import threading
import webbrowser
from os import PathLike
from pathlib import Path
from typing import Self

from loquela.serving import Server, link_html
from loquela.workbench.access import Tokens
from loquela.workbench.app import create_app, guarded
from loquela.workbench.bench import Bench

USUAL_PORT = 8642


class Workbench:
    """A running workbench. As a context manager, it stops on leaving."""

    def __init__(self, study: Path | None, port: int | None) -> None:
        tokens = Tokens()
        self._app = create_app(Bench(study.resolve()) if study else None, tokens)
        self._server = Server(guarded(self._app, tokens), port=port, usual_port=USUAL_PORT)
        self.url = f"{self._server.url}/{tokens.full}/"
        """The link, which holds this launch's token."""
        self.blind_url = f"{self._server.url}/{tokens.blind}/"
        """The link for annotators, which shows no file names, groups or results."""

    def wait(self) -> None:
        """Serve until Ctrl+C, then stop."""
        self._server.wait()
        self.stop()

    def stop(self) -> None:
        if bench := self._app.state.bench:
            bench.stop_work()
        self._server.stop()
        if bench:
            bench.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"Workbench({self.url!r})"

    def _repr_html_(self) -> str:
        return link_html(self.url, "Open the Loquela workbench")


def review(study: str | PathLike[str] | None = None, *, port: int | None = None, open: bool = True) -> Workbench:
    """Start the browser workbench on this computer, and return while it runs.

    Args:
        study: The study's folder, which may be empty. Without one, the page offers to make or open one.
        port: By default 8642 if that is free, else any free one.
        open: Whether to open the link in the browser.

    Raises:
        UsageError: There is no such folder.
        LoquelaError: The port is in use, or the study's tables or database cannot be read.
    """
    workbench = Workbench(None if study is None else Path(study).expanduser(), port)
    if open:
        # Some launchers return only when the browser closes.
        threading.Thread(target=webbrowser.open, args=[workbench.url], daemon=True).start()
    return workbench
