import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import curve_fit
from scipy.stats import hypergeom

from loquela.measures.diversity import brunet_w, hdd, honore_r, mattr, mtld, vocd_d


@given(st.lists(st.sampled_from("abcdefghijklmnopqrstuvwxyz"), min_size=50, max_size=130))
def test_mattr_is_the_mean_over_windows(words):
    windows = [len(set(words[start : start + 50])) / 50 for start in range(len(words) - 49)]
    assert mattr(words) == pytest.approx(np.mean(windows))


def test_vocd_agrees_with_random_sampling():
    rng = random.Random(1)
    words = rng.choices(range(300), weights=[1 / (rank + 2) for rank in range(300)], k=400)
    sizes = np.arange(35, 51)
    ratios = [np.mean([len(set(rng.sample(words, size))) / size for _ in range(600)]) for size in sizes]
    (sampled,), _ = curve_fit(lambda n, d: d / n * (np.sqrt(1 + 2 * n / d) - 1), sizes, ratios, p0=50)
    assert vocd_d(words) == pytest.approx(sampled, rel=0.01)


def test_brunet_and_honore():
    words = "the dog saw the cat and the dog ran".split()  # 9 words, 6 types, 4 of them once
    assert brunet_w(words) == pytest.approx(5.1286, abs=0.001)
    assert honore_r(words) == pytest.approx(300 * math.log(9))


def test_no_repeats_leave_nothing_to_estimate():
    words = list(map(str, range(60)))
    assert (honore_r(words), vocd_d(words)) == (None, None)


def test_mtld_by_hand():
    # Forwards: "a b a" closes a run at 2/3, and "c d e c" is (1 - 0.75) / 0.28 of one.
    # Backwards: "c e d c a b a" closes one at 5/7, with nothing left.
    assert mtld(list("abacdec")) == pytest.approx((7 / (1 + 0.25 / 0.28) + 7) / 2)
    assert mtld(list("abc")) is None


def test_hdd_agrees_with_scipys_hypergeometric():
    counts = [20, 11, 7, 5, 3, 3, 2, *[1] * 19]
    words = [str(number) for number, count in enumerate(counts) for _ in range(count)]
    assert hdd(words) == pytest.approx(sum(hypergeom.sf(0, 70, count, 42) for count in counts) / 42)
