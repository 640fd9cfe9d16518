import inspect
import pickle

import numpy as np
import pandas as pd
import pytest
import typer
from cohorts import recorded_groups, story, table

import loquela
from loquela.cli import app
from loquela.workflows.study_options import StudyOptions


def people():
    random, number = np.random.default_rng(0), np.arange(48)
    columns = {
        "child": number // 2,
        "group": np.where(number < 24, "<i>a", "b"),
        "accent": ["US", "US", "UK", "UK"] * 12,
    }
    return pd.DataFrame(
        columns | {"age": number // 2 % 6 + 0.5, "<i>rate": random.normal(size=48), "rater": number % 2}
    )


@pytest.mark.parametrize("name", ["match", "compare", "mixed", "ratings", "audit", "train", "predict", "norms"])
def test_every_option_is_a_keyword_of_the_same_name_and_default(name):
    keywords = inspect.signature(getattr(loquela, name)).parameters
    for option in typer.main.get_command(app).commands[name].params:
        if own := keywords.get(option.name):
            assert option.required or (option.default or None) == (own.default or None), option.name
        else:
            assert option.name in ("open", "no_transcribe", *[*StudyOptions.__annotations__] * ("options" in keywords))


def test_a_misspelt_option_is_refused(tmp_path):
    with pytest.raises(TypeError, match="langauge"):
        loquela.norms(tmp_path, langauge="de")


def test_every_result_shows_in_a_notebook_and_keeps_text_as_text(study):
    rng = np.random.default_rng(0)
    rows = [{"participant": f"P{n}", "group": "<i>a" if n < 20 else "b", "age": 3 + n % 20 / 4} for n in range(24)]
    folder = study({f"P{n}.cha": story(rng, 0.5, 8) for n in range(24)} | {"participants.csv": table(rows)})
    results = [
        loquela.match(people(), group="group", on="age"),
        loquela.compare(people(), group="group", permutations=0),
        loquela.mixed(people(), "`<i>rate` ~ group + (1 | child)"),
        loquela.ratings(people(), item="group,child", rater="rater", score="<i>rate"),
        loquela.audit(folder),
        loquela.train(folder, target="group", measures="language", folds=2),
        loquela.norms(folder, reference="<i>a", measures="language"),
    ]
    for result in results:
        shown = pickle.loads(pickle.dumps(result))._repr_html_()
        assert "<table" in shown and "<i>" not in shown and str(result).startswith(result.summary)
        assert len(repr(result)) < 200 and all(hasattr(result, name) for name in result._names())


def test_two_columns_of_groups_are_crossed(study):
    gappy = people().assign(accent=lambda rows: rows["accent"].where(rows["child"] > 0))
    compared = loquela.compare(gappy, group="Group, accent", pair="b-UK:b-US", permutations=0)
    assert compared.sizes == {"<i>a-UK": 6, "<i>a-US": 5, "b-UK": 6, "b-US": 6}
    assert "no value for group or accent: 0" in compared.problems[0].cause
    matched = loquela.match(people(), group="group,accent", on="age:<i>a-US,b-US", keep="b-US")
    assert matched.kept.equals(people()) and len(matched.sizes) == 4
    rows = [{"participant": f"P{n}", "group": "ab"[n % 2], "site": "xy"[n // 4]} for n in range(8)]
    found = loquela.audit(study(recorded_groups(size=4) | {"participants.csv": table(rows)}), group="group,site")
    assert found.verdict.participants == dict.fromkeys(["a-x", "b-x", "a-y", "b-y"], 2) and not found.cautions
