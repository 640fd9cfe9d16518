"""Running a listening study."""

import html
from os import PathLike
from pathlib import Path

from loquela.listening.app import make_app
from loquela.panels.database import Database
from loquela.panels.settings import read_settings
from loquela.panels.visits import Visits
from loquela.panels.withholding import withheld_now
from loquela.problems import Problem
from loquela.serving import LOOPBACK, Server, link_html

USUAL_PORT = 8770


class ListeningServer(Server):
    """A running study. `wait()` serves until Ctrl+C, and `stop()` or the end of a `with` block stops it."""

    link: str
    """For listeners."""
    owner_link: str
    """For the owner alone: it holds the secret."""
    state: str
    """When it started: `preview`, `open` or `closed`."""
    problems: list[Problem]
    """When it started: which clips are withheld, or why that could not be checked."""

    def __repr__(self) -> str:
        return f"ListeningServer({self.link!r})"

    def _repr_html_(self) -> str:
        owner = link_html(self.owner_link, "Open the owner's page (keep its link secret)")
        problems = "".join(f"<p>{html.escape(str(problem))}</p>" for problem in self.problems)
        return f"<p>{owner}</p><p>For listeners: {link_html(self.link, self.link)}</p>{problems}"


def serve_listening(folder: str | PathLike[str], *, host: str = LOOPBACK, port: int | None = None) -> ListeningServer:
    """Start to serve a folder that `create_listening` made, and return at once.

    Args:
        folder: The listening study.
        host: The address to listen on. By default only this computer can connect.
        port: By default 8770, or any free one if that is taken.
    """
    database = Database(Path(folder).expanduser())
    try:
        settings, state = read_settings(database.folder), database.state
        database.prepare_to_write()
        visits, withheld = Visits(database, settings), withheld_now(database.folder, database.id)
        visits.withhold(withheld.clips.keys())
        server = ListeningServer(make_app(visits), host=host, port=port, usual_port=USUAL_PORT)
    except BaseException:
        database.close()
        raise
    server.link, server.owner_link = f"{server.url}/{database.link}/", f"{server.url}/owner/#{database.secret}"
    server.state, server.problems = state, withheld.problems
    return server
