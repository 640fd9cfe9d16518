"""A list of problems, short enough to read."""

from collections.abc import Sequence

from loquela.problems import Problem


def briefly(problems: Sequence[Problem]) -> list[Problem]:
    """One that over three files share is told once."""
    alike: dict[tuple[str, str], list[Problem]] = {}
    for problem in problems:
        alike.setdefault((problem.cause, problem.remedy), []).append(problem)
    told = []
    for text, own in alike.items():
        others = len({problem.file for problem in own}) - 1
        told += [Problem(f"{own[0].file} and {others:,} more", None, *text)] if others >= 3 else own
    return told
