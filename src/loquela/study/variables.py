"""What the tables, or failing them the transcripts' headers, say about the speaker of each sample."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from statistics import fmean

from loquela.formats.cells import meaning, usual_spellings
from loquela.formats.dates import Calendar, months_between
from loquela.formats.headings import column_name, is_private
from loquela.formats.tables import Row, first_filled
from loquela.formats.tidy import NUMBER
from loquela.problems import Problem, choose
from loquela.study.results import Target, Variables
from loquela.study.roster import Roster, Sheet
from loquela.transcript import Role, Speaker, parse_age

_ALWAYS = ("group", "age_months", "sex", "language")
_INSTRUCTIONS = ("participant", "file", "text", "transcript", "speaker", "offset_s", "source_text", "content_units")
_OLDEST_CHILD_MONTHS = 12 * 22
_AGES_APART_MONTHS = 12


def variable_named(variables: Sequence[str], name: str, *, what: str = "column") -> str:
    """Our name for one of the study's columns, however the user spells it."""
    ours = "age_months" if column_name(name) == "age" and "age" not in variables else column_name(name)
    return ours if ours in variables else choose(name, variables, what=what)


class Describer:
    def __init__(self, roster: Roster) -> None:
        self.roster = roster
        self.problems: dict[Problem, None] = {}
        own = dict.fromkeys([*roster.participants.columns, *roster.recordings.columns])
        kept = [column for column in own if column not in _INSTRUCTIONS and not is_private(column)]
        self.columns = list(dict.fromkeys([*_ALWAYS, *kept]))

    def describe(self, participant: str, row: Row | None, target: Target, header_date: str) -> Variables:
        """A recording's own row comes before its participant's, and that before the headers."""
        sheets = ((self.roster.recordings, row), (self.roster.participants, self.roster.people.get(participant)))
        sources = [(sheet, row) for sheet, row in sheets if row]
        values: Variables = {
            column: first_filled((row for _, row in sources), column) or None for column in self.columns
        }
        speaker, language = target.speaker, target.language
        age = self._age(sources, speaker, header_date)
        if speaker:
            age = speaker.age_months if age is None else age
            values["group"] = values["group"] or speaker.group or None
            values["sex"] = values["sex"] or speaker.sex or None
        if values.get("date") and (day := self._date(sources, "date")):
            values["date"] = day.isoformat()
        values |= {"age_months": None if age is None else round(age, 2), "language": language or values["language"]}
        return values | ({"age": None if age is None else round(age / 12, 4)} if "age" in values else {})

    def _age(self, sources: list[tuple[Sheet, Row]], speaker: Speaker | None, header_date: str) -> float | None:
        """The age that is most particular to this recording."""
        own = [source for source in sources if source[0] is self.roster.recordings]
        if (age := self._stated_age(own, speaker)) is not None:
            return age
        stated = self._stated_age(sources, speaker)
        if born := self._date(sources, "birth_date"):
            day = self._date(sources, "date") or Calendar(()).read(header_date)
            if day and (age := months_between(born, day)) is not None:
                return age
            if day:
                self._note(*sources[-1], "The birth date is after the date of the recording.", "Correct one of them.")
            elif stated is None and (speaker is None or speaker.age_months is None):
                cause = "There is a birth date, but no date of recording from which to work out the age."
                self._note(*sources[-1], cause, "Add a date column.")
        if stated is not None and speaker and abs((speaker.age_months or stated) - stated) > _AGES_APART_MONTHS:
            cause = "A transcript gives this participant an age over a year from the table's, which was used."
            self._note(*sources[-1], cause, "For several visits, leave the age empty or give it in recordings.csv.")
        return stated

    def _stated_age(self, sources: list[tuple[Sheet, Row]], speaker: Speaker | None) -> float | None:
        for sheet, row in sources:
            for column, unit in (("age_months", 1), ("age", 12)):
                if not (text := row.cells.get(column)):
                    continue
                age = parse_age(text, bare_months=unit)
                if age is None:
                    remedy = "Write 6;3 (years;months), 6.25 (years) or 75 months."
                    self._note(sheet, row, f"The {column} cannot be read as an age.", remedy)
                elif speaker and speaker.role is Role.CHILD and age > _OLDEST_CHILD_MONTHS:
                    remedy = "A bare number in the age column is years. If these are months, name it age_months."
                    self._note(sheet, row, "The age is an adult's, but the transcript is of a child.", remedy)
                else:
                    return age
        return None

    def _date(self, sources: list[tuple[Sheet, Row]], column: str) -> date | None:
        for sheet, row in sources:
            if text := row.cells.get(column):
                day = sheet.calendar.read(text)
                if day is None:
                    cause = f"The {column} is not a date, or could be either day/month or month/day."
                    self._note(sheet, row, cause, "Write dates as 2024-03-25.")
                return day
        return None

    def _note(self, sheet: Sheet, row: Row, cause: str, remedy: str) -> None:
        self.problems[Problem(sheet.name, row.line, cause, remedy)] = None

    def unify(self, described: Sequence[Variables]) -> None:
        """Spell each group and sex one way: as the tables mostly do, or else as the headers mostly do."""
        rows = [*self.roster.participants.rows, *self.roster.recordings.rows]
        for column in ("group", "sex"):
            usual = usual_spellings(Counter(str(values[column] or "") for values in described), sex=column == "sex")
            usual |= usual_spellings(Counter(row.cells.get(column, "") for row in rows), sex=column == "sex")
            for values in described:
                if values[column]:
                    values[column] = usual[meaning(str(values[column]), sex=column == "sex")]

    def pooled(self, participant: str, described: Sequence[Variables]) -> Variables:
        """A participant's variables: what their recordings agree on, and the mean of their numbers."""
        person = self.roster.people.get(participant)
        values: Variables = {}
        for column in self.columns:
            cells = [cell for one in described if (cell := one[column]) is not None]
            stated = person.cells.get(column) if person and column not in ("age", "age_months") else None
            if len(set(cells)) == 1:
                values[column] = cells[0]
            elif cells and column not in ("group", "sex", "visit") and all(NUMBER.fullmatch(str(c)) for c in cells):
                values[column] = stated or round(fmean(map(float, cells)), 4)
            else:
                values[column] = stated or None
        return values
