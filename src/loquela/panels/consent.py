"""Whether the study's tables allow someone's speech to be played to others."""

import re

from loquela.study.results import SampleResult
from loquela.study.roster import Roster

_WORDS = "consent(?:ed|ement)?|einwilligung|einverständnis|zustimmung|동의"
_ABOUT_IT = re.compile(_WORDS)
_DECIDES = re.compile(
    rf"(?:(?:has|listening|listener|audio|share|sharing)_)?(?:{_WORDS})"
    r"(?:_?(?:given|listening|listeners?|audio|(?:to_)?share|sharing|y_?n|yes_no|여부))?"
)
_YES = frozenset("yes y true t 1 1.0 x ok given granted signed ja j wahr oui o vrai 예 네 동의 ✓ ✔".split())
_NO = frozenset("no n false f 0 0.0 refused declined withdrawn nein falsch non faux 아니오 아니요 미동의".split())


def has_consent(roster: Roster, sample: SampleResult) -> bool:
    """Where a table has a `consent` column, only a yes will do. A no in any column about consent is a no."""
    asked, answers = False, []
    sheets = ((roster.participants, roster.people.get(sample.participant)), (roster.recordings, sample.row))
    for sheet, row in sheets:
        for column in sheet.columns:
            name = re.sub(r"[\W_]+", "_", column.casefold()).strip("_")
            cell = row.cells.get(column, "").casefold().strip(" .") if row else ""
            if _DECIDES.fullmatch(name):
                asked = True
                # In a Korean table, x is the mark for no.
                answers += [cell in _YES and not (cell == "x" and "동의" in name)] * bool(cell)
            elif _ABOUT_IT.search(name) and cell in _NO:
                return False
    return not asked or (bool(answers) and all(answers))
