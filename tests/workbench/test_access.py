import httpx
import pytest
from samples import chat
from signals import vowel, wav

import loquela
from loquela.workbench import uploads

TALK = chat("CHI: hello .")


@pytest.fixture
def workbench(serve):
    return serve({"ASD/a.cha": TALK, "participants.csv": "participant,group\na,ASD\n"})


def get(url, **headers):
    return httpx.get(url, headers=headers, trust_env=False, verify=False)


def test_only_this_launchs_link_from_our_own_page_is_answered(workbench, serve):
    url, origin = f"{workbench.url}api/study", workbench.url.rsplit("/", 2)[0]
    assert origin.startswith("http://127.0.0.1:")
    assert get(url).status_code == get(url, origin=origin).status_code == 200
    other_token = serve({}).url.rsplit("/", 2)[1]
    for address in ("/", "/api/study", "/static/main.js", f"/{other_token}/api/study", "/é/"):
        assert get(origin + address).status_code == 403
    assert get(url, host="clinic.example").status_code == 403
    assert get(url, origin="http://clinic.example").status_code == get(url, origin="null").status_code == 403
    assert get(url, **{"sec-fetch-site": "same-site", "sec-fetch-dest": "script"}).status_code == 403
    assert "default-src 'self'" in get(workbench.url).headers["content-security-policy"]
    assert get(workbench.url.rstrip("/")).headers["location"] == httpx.URL(workbench.url).path


def test_nothing_outside_the_results_is_served(workbench, tmp_path):
    (tmp_path / "outside.csv").write_text("secret")
    results = loquela.analyze(workbench.root, measures="language").folder
    (results / "link.csv").symlink_to(tmp_path / "outside.csv")
    report = get(f"{workbench.url}results/report.html")
    assert report.status_code == 200
    assert "sandbox" in report.headers["content-security-policy"]
    for name in (
        "results/link.csv",
        "results/..%2FASD%2Fa.cha",
        "results/%2E%2E/%2E%2E/outside.csv",
        "static/..%2Fapp.py",
    ):
        assert get(workbench.url + name).status_code == 404


def test_a_blind_session_shows_no_group_and_changes_no_words(workbench, tab):
    blind = tab(workbench.blind_url, "ASD/a")
    assert "ASD" not in blind.http.get("api/study").text + blind.get().text
    assert workbench.url.rsplit("/", 2)[1] not in blind.http.get("api/study").text
    for path in ("api/results", "api/agreement", "api/download/labels", f"{blind.path}/history", "results/report.html"):
        assert blind.http.get(path).status_code == 401
    assert blind.send("delete", keys=[1]).status_code == 401
    assert blind.send("revert", revision=tab(workbench.url, "ASD/a").do("delete", keys=[1])).status_code != 200


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("..%5Cout.cha", TALK, "name cannot be used"),
        (".hidden.cha", TALK, "name cannot be used"),
        ("loquela.db", TALK, "not a recording or transcript"),
        ("noise.wav", "not sound", "not audio or video"),
        ("empty.cha", "", "empty"),
        ("b.cha", TALK.replace("hello", "other"), "already has a transcript"),
        ("B.slt", "$ Child\nC hi.", "already has a transcript"),
    ],
)
def test_a_bad_upload_is_refused_and_leaves_nothing(serve, tab, name, content, message):
    workbench = serve({"b.cha": TALK})
    assert message in tab(workbench.url).http.put(f"api/files/{name}", content=content).json()["detail"]
    assert {path.name: path.read_text() for path in workbench.root.iterdir()} == {"b.cha": TALK}


def test_uploads_pair_up_and_have_a_limit(serve, tab, monkeypatch):
    http = tab(serve({}).url).http
    for name, content in (("민수 1.wav", wav(vowel(200))), ("민수 1.cha", TALK), ("민수 1.cha", TALK)):
        assert http.put(f"api/files/{name}", content=content).status_code == 200
    (recording,) = http.get("api/study").json()["recordings"]
    assert (recording["name"], recording["media"], recording["status"]) == ("민수 1", True, "typed")
    monkeypatch.setitem(uploads.LIMITS, "wav", 1000)
    assert http.put("api/files/big.wav", content=wav(vowel(200))).status_code == 413


@pytest.mark.parametrize(
    "edit",
    [
        {"do": "nothing"},
        {"do": "retype", "key": 99, "text": "a"},
        {"do": "retype", "key": 1, "text": "a" * 30_000},
        {"do": "words", "key": 1, "how": "maze", "start": 3, "stop": 9},
        {"do": "retime", "key": 1, "span": [2, 1]},
        {"do": "split", "key": 1, "before": 0},
        {"do": "merge", "keys": []},
        {"do": "rename", "speaker": "CHI", "name": " "},
        {"do": "label", "key": 1, "tag": {"label": "unknown"}},
        {"do": "restore", "revision": 5},
        {"do": "revert", "revision": 5},
        {"do": "source", "keep": "file"},
    ],
)
def test_a_wrong_edit_is_refused_with_a_reason(workbench, tab, edit):
    response = tab(workbench.url, "ASD/a").send(**edit)
    assert response.status_code == 400
    assert response.json()["detail"].strip().endswith(".")
    assert not (workbench.root / "loquela.db").exists()


def test_a_folder_that_is_not_there_is_a_wrong_call(tmp_path):
    with pytest.raises(loquela.UsageError, match="no such folder"):
        loquela.review(tmp_path / "typo", open=False)
