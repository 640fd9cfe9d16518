"""Whether the study's tables allow someone's speech to be played to others."""

import re

from loquela.formats.tables import Row
from loquela.study.roster import Roster

NO_CONSENT = "lack consent"

_WORDS = "consent(?:ed|ement)?|einwilligung|einverständnis|zustimmung|동의"
_ABOUT_IT = re.compile(_WORDS)
_DECIDES = re.compile(
    rf"(?:(?:has|informed|written|parent|parental|guardian|listening|listener|audio|share|sharing)_)*(?:{_WORDS})"
    r"(?:_?(?:given|obtained|signed|status|listening|listeners?|audio|(?:to_)?share|sharing|y_?n|yes_no|여부))*"
)
_WITHDRAWN = "withdr[ae]w(?:n|al)?|revoked|opt(?:ed)?_?out|widerruf(?:en)?|retrait|retiré|철회"
_LEFT = re.compile(f"(?:{_WITHDRAWN})(?:_on|_date)?")
_REFUSAL = re.compile(f"{_WITHDRAWN}|refus|declin|거부")
_YES = frozenset("yes y true t 1 1.0 x ok given granted signed ja j wahr oui o vrai 예 네 동의 ✓ ✔".split())
_NO = frozenset("no not n false f 0 0.0 nein nicht falsch non faux 아니오 아니요 미동의".split())


def has_consent(roster: Roster, participant: str, row: Row | None) -> bool:
    """Where a table has a `consent` column, only a yes will do. `row` is the recording's.

    A no in any column about consent is a no, and so is anything but a no in a column about its withdrawal.
    """
    asked, answers = False, []
    for sheet, own in ((roster.participants, roster.people.get(participant)), (roster.recordings, row)):
        for column in sheet.columns:
            name = re.sub(r"[\W_]+", "_", column.casefold()).strip("_")
            cell = own.cells.get(column, "").casefold().strip(" .") if own else ""
            no = re.split(r"[\s,;:(]", cell)[0] in _NO
            if _DECIDES.fullmatch(name):
                asked = True
                # In a Korean table, x is the mark for no.
                answers += [cell in _YES and not (cell == "x" and "동의" in name)] * bool(cell)
            elif _LEFT.fullmatch(name) or (_ABOUT_IT.search(name) and _REFUSAL.search(name)):
                if cell and not no:
                    return False
            elif _ABOUT_IT.search(name) and (no or _REFUSAL.search(cell)):
                return False
    return not asked or (bool(answers) and all(answers))
