import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loquela import UsageError
from loquela.stats.mixed.formula import Formula


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a*b + c + (1|g)", "a + b + c + a:b + (1 | g)"),
        ("(a + b + c)^2 - c:a + (x|g)", "a + b + c + a:b + b:c + (x | g)"),
        ("b:a + a + b - 1 + (1|g/h)", "0 + a + b + b:a + (1 | g) + (1 | g:h)"),
        ("a/b + (x || g)", "a + a:b + (1 | g) + (0 + x | g)"),
        ("-1 + `my x` + I(x**2) + (x - 1 | g:h)", "0 + my x + I(x^2) + (0 + x | g:h)"),
        ("(1|g) + (1|g)", "1 + (1 | g)"),
        ("log(a.b + 1) * 집단 + (1|g)", "log(a.b + 1) + 집단 + log(a.b + 1):집단 + (1 | g)"),
    ],
)
def test_terms_expand_as_in_r(typed, meant):
    assert str(Formula.parse(f"y ~ {typed}")) == f"y ~ {meant}"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("y ~ x", "no random term"),
        ("x + (1|g)", "needs a response"),
        ("y ~ x + (1|g", "ends too soon"),
        ("y ~ speech rate + (1|g)", "backticks"),
        ("y ~ x + 1|g", "stands alone in brackets"),
        ("y ~ x^2 + (1|g)", r"Write I\(x\^2\)"),
        ("y ~ y + (1|g)", "both sides"),
        ("y ~ open('f') + (1|g)", "cannot hold '''"),
        ("y ~ " + "(" * 900 + "x" + ")" * 900, "deep"),
        ("y ~ " + "+".join("x" * 2000), "deep"),
        ("y ~ x^" + "9" * 4400, "not a power"),
        ("y ~ " + "*".join("abcdefghijklmnopqrstuvw") + " + (1|g)", "over 300 terms"),
    ],
)
def test_mistakes_are_named(typed, message):
    with pytest.raises(UsageError, match=message):
        Formula.parse(typed)


@given(st.lists(st.sampled_from("a b g 0 1 2 + - * : / ^ | || ( ) , log( ~ ` (1|g) +(1|g)".split()), max_size=12))
def test_any_text_is_a_formula_or_a_usage_error(tokens):
    with contextlib.suppress(UsageError):
        formula = Formula.parse("y ~ " + " ".join(tokens).replace("`", "`a`"))
        assert len(Formula.parse(str(formula)).fixed) == len(formula.fixed)
