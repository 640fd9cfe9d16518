"""What listeners are told about who is speaking, and which speakers count as alike."""

from loquela.formats.speakers import sex_of
from loquela.study.results import Variables

_ADULT = 18
_BANDS = ((6, "preschool"), (13, "school"), (_ADULT, "teenager"))


def _years(variables: Variables) -> int | None:
    months = variables.get("age_months")
    return int(months // 12) if isinstance(months, float | int) else None


def _band(years: int, wording: dict[str, str]) -> str:
    """An adult's age is only ever given as a decade."""
    decade = min(years, 80) // 10 * 10
    span = "80+" if decade == 80 else f"{max(decade, _ADULT)}–{decade + 9}"
    return next((wording[name] for end, name in _BANDS if years < end), wording["years"].replace("{years}", span))


def describe(variables: Variables, how: str, wording: dict[str, str]) -> str:
    """`Girl, aged 4` for `age`, `Girl, preschool age` for `band`, and nothing for `no` or without an age."""
    years, sex = _years(variables), sex_of(str(variables.get("sex") or ""))
    if how == "no" or years is None:
        return ""
    nouns = ("girl", "boy", "child") if years < _ADULT else ("woman", "man", "adult")
    noun = wording[nouns[("female", "male", "").index(sex)]]
    exact = how == "age" and years < _ADULT
    return f"{noun}, {wording['years'].replace('{years}', str(years)) if exact else _band(years, wording)}"
