"""Ages as clinicians write them."""

import re

DAYS_PER_MONTH = 365.25 / 12

_YEARS_MONTHS = re.compile(r"(\d{1,3})\s*[;:]\s*(?:(\d{1,2})(?:[.;:,](\d{1,2})?)?)?|(\d{1,3})-(\d{1,2})(?:-(\d{1,2}))?")
_NUMBER = r"(\d{1,4}(?:[.,]\d+)?)"
_WITH_UNITS = re.compile(
    rf"(?:만\s*)?(?:{_NUMBER}\s*(?:y|yo|yrs?|years?|j|jahre?|ans?|세|살|년)\.?)?[\s,;]*(?:(?:and|und|et)\s+)?"
    rf"(?:{_NUMBER}\s*(?:m|mos?|mths?|months?|mon|monate?|mois|개월)\.?)?[\s,;]*"
    rf"(?:{_NUMBER}\s*(?:d|days?|tage?|jours?|일))?(?:\s*old)?"
)
_OLDEST_MONTHS = 125 * 12


def parse_age(text: str, *, bare_months: float = 12) -> float | None:
    """The age in months of `6;3`, `6;03.15`, `6 years 3 months`, `75 mo` or a bare number; else `None`.

    `bare_months` is what one unit of a bare number is worth.
    """
    text = " ".join(text.lower().split())[:100]
    if re.fullmatch(rf"(?:{_NUMBER}|[.,]\d+)(?:e[-+]\d\d?)?", text):
        months = float(text.replace(",", ".")) * bare_months
    elif found := _YEARS_MONTHS.fullmatch(text):
        years, extra, days = (int(part or 0) for part in (found.groups()[:3] if found[1] else found.groups()[3:]))
        if (extra > 11 and years) or days > 31:
            return None
        months = 12 * years + extra + days / DAYS_PER_MONTH
    elif (found := _WITH_UNITS.fullmatch(text)) and any(found.groups()):
        numbers = [float((part or "0").replace(",", ".")) for part in found.groups()]
        months = 12 * numbers[0] + numbers[1] + numbers[2] / DAYS_PER_MONTH
    else:
        return None
    return months if months <= _OLDEST_MONTHS else None


def format_age(months: float, *, days: bool = False) -> str:
    """`6;03`, or with days `6;03.15`."""
    whole = int(months + 1e-6)
    rest = round((months - whole) * DAYS_PER_MONTH)
    text = f"{whole // 12};{whole % 12:02}"
    return f"{text}.{f'{rest:02}' if rest else ''}" if days else text
