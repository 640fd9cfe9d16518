"""Calendar dates as people write them, without guessing between day and month."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from functools import lru_cache

from loquela.transcript import DAYS_PER_MONTH

_MONTHS = "jan|jän f[eé][bv] m[aä]r|mrz a[pv]r ma[yi] jun|juin jul|juil aug|ao[uû] sep o[ck]t nov d[eé][cz]".split()
_TIME_OF_DAY = re.compile(r"[t\s,]+\d{1,2}:\d\d.*")
_DAYS_IN_EXCEL = range(10_000, 80_000)
_EXCEL_EPOCH = date(1899, 12, 30).toordinal()


@lru_cache(maxsize=1 << 12)
def _readings(text: str) -> dict[str, date]:
    """The dates that a text could mean, by the order of its fields."""
    text = _TIME_OF_DAY.sub("", text.strip().lower()[:100])
    if re.fullmatch(r"\d{5}", text) and int(text) in _DAYS_IN_EXCEL:
        return {"ymd": date.fromordinal(_EXCEL_EPOCH + int(text))}
    fields = re.findall(r"\d{1,4}", re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text))
    named = [number for number, name in enumerate(_MONTHS, 1) if re.search(rf"\b(?:{name})", text)]
    if len(named) == 1 and len(fields) == 2:
        fields, orders = [str(named[0]), *fields], ["myd" if len(fields[0]) == 4 else "mdy"]
    elif len(fields) != 3:
        return {}
    else:
        orders = ["ymd"] if len(fields[0]) == 4 or "년" in text else ["dmy"] if "." in text else ["dmy", "mdy"]
    readings = {}
    for order in orders:
        year, month, day = (int(fields[order.index(part)]) for part in "ymd")
        if year < 100:
            year += 2000 if 2000 + year <= date.today().year else 1900
        with suppress(ValueError):
            readings["named" if named else order] = date(year, month, day)
    return readings


class Calendar:
    """Reads dates that one person wrote, so that 25/03/2020 settles what 04/03/2020 means."""

    def __init__(self, texts: Iterable[str]) -> None:
        proofs = (_readings(text) for text in set(texts) if "." not in text)
        orders = {next(iter(readings)) for readings in proofs if len(readings) == 1} & {"dmy", "mdy"}
        self._order = orders.pop() if len(orders) == 1 else ""

    def read(self, text: str) -> date | None:
        """`None` if the text is no date, or could be either of two."""
        readings = _readings(text)
        return next(iter(readings.values())) if len(set(readings.values())) == 1 else readings.get(self._order)


def months_between(birth: date, day: date) -> float | None:
    """Age in calendar months and days, as it would be written in `years;months.days`."""
    months = 12 * (day.year - birth.year) + day.month - birth.month
    return months + (day.day - birth.day) / DAYS_PER_MONTH if birth <= day else None


def age_from_headers(birth: str, day: str) -> float | None:
    """Age in months from two dates in one transcript, if both can be read."""
    calendar = Calendar((birth, day))
    born, recorded = calendar.read(birth), calendar.read(day)
    return months_between(born, recorded) if born and recorded else None
