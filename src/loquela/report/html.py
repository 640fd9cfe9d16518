"""Filling the templates. Every value is escaped unless it is `Markup` or a `Plot`."""

import math
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from loquela.problems import counted
from loquela.transcript import format_age
from loquela.version import __version__


def number(value: float | None) -> str:
    """Three significant digits, and whole numbers in full. A dash stands for what is missing."""
    if value is None or math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    text = f"{value:,.0f}" if abs(value) >= 100 or value % 1 == 0 else f"{value:#.3g}"
    return text.rstrip(".").replace("-", "−")


def p_value(p: float | None) -> str:
    return "–" if p is None or math.isnan(p) else "< 0.001" if p < 0.001 else f"{p:.3f}"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


@cache
def environment() -> Environment:
    made = Environment(
        loader=PackageLoader("loquela.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.filters |= {"number": number, "p": p_value, "duration": duration, "counted": counted, "age": format_age}
    made.globals["version"] = __version__
    return made


def render(template: str, /, **context: Any) -> Markup:
    """A whole page, where the template extends `base.html`, or a section of one."""
    return Markup(environment().get_template(template).render(context))
