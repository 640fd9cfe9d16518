"""What `analyze` returns."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from loquela.formats.tidy import read_csv
from loquela.measures.families import PARTS
from loquela.problems import UsageError, counted
from loquela.study.starter import STARTER

if TYPE_CHECKING:
    import pandas as pd


class Analysis:
    """A run's tables, exactly as they were written to its folder. Each is parsed when it is first used."""

    def __init__(self, folder: Path, files: dict[str, bytes], computed: int, backups: Sequence[Path] = ()) -> None:
        self.folder = folder
        self.report = folder / "report.html"
        self.run: dict[str, Any] = msgspec.json.decode(files["run.json"])
        """The content of `run.json`: versions, settings, input hashes and counts."""
        self.computed = computed
        """How many recordings had to be measured, as opposed to taken from the cache."""
        self.backups = list(backups)
        """Copies of results that someone had changed, and that this run replaced."""
        self._tables = {name: data for name, data in files.items() if name.endswith(".csv")}

    @property
    def summary(self) -> str:
        counts = self.run["counts"]
        cached = max(0, counts["recordings"] - self.computed)
        return (
            f"Read {counted(counts['recordings'], 'recording')} of {counted(counts['participants'], 'participant')}"
            + f" ({cached:,} from the cache)" * bool(cached)
            + f"; counting as {self.run['settings']['convention'].upper()} does."
        )

    @property
    def cautions(self) -> list[str]:
        """What a reader must know before trusting the tables."""
        withheld, unknown = self.run["counts"]["withheld"], self.run["counts"]["unidentified"]
        cautions = list(self.run["cautions"])
        if withheld:
            cautions.append(f"Measures are withheld for {counted(withheld, 'recording')}.")
        if unknown:
            starter = self.folder / f"{STARTER}.csv"
            cautions.append(f"No table says who speaks in {counted(unknown, 'recording')}: fill in {starter}")
        return cautions

    def _table(self, name: str) -> "pd.DataFrame":
        return read_csv(self._tables[f"{name}.csv"], text_columns=self.run["text_columns"])

    @cached_property
    def by_participant(self) -> "pd.DataFrame":
        return self._table("by_participant")

    @cached_property
    def by_recording(self) -> "pd.DataFrame":
        return self._table("by_recording")

    @cached_property
    def by_utterance(self) -> "pd.DataFrame":
        return self._table("by_utterance")

    @cached_property
    def by_word(self) -> "pd.DataFrame":
        """The words that have times."""
        return self._table("by_word")

    @cached_property
    def by_phone(self) -> "pd.DataFrame":
        return self._table("by_phone")

    @cached_property
    def by_activity(self) -> "pd.DataFrame":
        if "by_activity.csv" not in self._tables:
            raise UsageError("The activities were not measured apart.", "Call analyze with by_activity=True.")
        return self._table("by_activity")

    @cached_property
    def change(self) -> "pd.DataFrame | None":
        """From each occasion to the next; `None` where nobody was recorded on several days."""
        return self._table("change") if "change.csv" in self._tables else None

    @cached_property
    def dictionary(self) -> "pd.DataFrame":
        return self._table("dictionary")

    @cached_property
    def problems(self) -> "pd.DataFrame":
        return self._table("problems")

    def __repr__(self) -> str:
        counts = ", ".join(f"{name}={self.run['counts'][name]}" for name in ("participants", "recordings", "problems"))
        return f"Analysis({counts}, folder={str(self.folder)!r})"

    def __str__(self) -> str:
        return "\n".join([self.summary, *self.cautions])

    def _repr_html_(self) -> str:
        from loquela.workflows.result import in_a_notebook

        leading = [
            "participant",
            "group",
            "age_months",
            *(m.name for p in PARTS.values() for m in p.measures if m.headline),
        ]
        return in_a_notebook(
            self.by_participant.filter(leading).dropna(axis=1, how="all"),
            summary=self.summary,
            cautions=self.cautions,
            figure=None,
            problems=self.run["first_problems"],
            names=[name for file in self._tables if hasattr(Analysis, name := file.removesuffix(".csv"))],
            report=self.report,
        )
