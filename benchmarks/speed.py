"""Every feature's time and memory through the command, Python and the browser, on inputs of two sizes."""

import argparse
import json
import shlex
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from harness import LOQUELA, print_row, print_table, timed
from speed_features import FEATURES, HERE, Feature

HEADER = ["Feature", "Input", "First ever", "Command", "Python", "Browser", "Peak MB", "Fastest peer", "Ratio"]
TWICE = """
import json, os, time
times = []
for folder in ("../cold", "../warm"):
    os.chdir(folder)
    start = time.perf_counter()
    import loquela
    loquela.{call}
    times.append(time.perf_counter() - start)
print(json.dumps(times))
"""


def pair(times: list[float | None]) -> str:
    return " / ".join("–" if seconds is None else f"{seconds:.1f}" for seconds in times)


def row(feature: Feature, data: Path, work: Path, scale: int, only: set[str]) -> list[object]:
    (made := work / "input").mkdir()
    size = feature.make(data, made, scale)
    if feature.settings:
        (made / "study/loquela.toml").write_text(feature.settings, "utf-8")

    def fresh(name: str) -> Path:
        return shutil.copytree(made, work / name)

    cells: dict[str, object] = {"Feature": feature.name, "Input": size}
    command = [LOQUELA, *shlex.split(feature.command)]
    if feature.command and scale == 1:
        timed(command, fresh("unmeasured"))  # models are fetched, code is compiled, and files come into memory
        if "first" in only:
            cells["First ever"] = pair([timed(command, fresh("first"), NUMBA_CACHE_DIR=str(work / "numba")).seconds])
    if feature.command:
        cold = timed(command, folder := fresh("command"))
        if feature.name == "listen create":  # it never writes over a listening study
            command[-1] += "-again"
        cells |= {"Command": pair([cold.seconds, timed(command, folder).seconds]), "Peak MB": f"{cold.megabytes:.0f}"}
    if feature.call and "python" in only:
        fresh("warm")
        called = timed([sys.executable, "-c", TWICE.format(call=feature.call)], fresh("cold"))
        cells["Python"] = pair(json.loads(called.last_line))
    if feature.browser and "browser" in only:
        driven = timed([sys.executable, HERE / "speed_browser.py", feature.browser], fresh("browser"))
        cells["Browser"] = pair(json.loads(driven.last_line))
    if feature.peers and "peers" in only:
        times = {label: timed(peer, fresh(f"peer {label}")).seconds for label, peer in feature.peers.items()}
        fastest = min(times, key=times.__getitem__)
        cells |= {"Fastest peer": f"{fastest} {times[fastest]:.1f}", "Ratio": f"{times[fastest] / cold.seconds:.2f}"}
    return [cells.get(name, "") for name in HEADER]


def start(work: Path) -> None:
    demos = [timed([LOQUELA, "demo", name], work, NUMBA_CACHE_DIR=str(work / "numba")).seconds for name in "ab"]
    help_s = statistics.median(timed([LOQUELA, "--help"], work).seconds for _ in range(11))
    print_table(["`--help`", "`demo`, first ever", "`demo`"], [[f"{help_s:.2f}", *(pair([s]) for s in demos)]])


def main() -> None:
    columns = ("first", "python", "browser", "peers")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder described in docs/benchmarks.md")
    parser.add_argument("features", nargs="*", help="`start`, or words in the features' names; by default all")
    parser.add_argument("--only", nargs="*", choices=columns, default=columns, help="what to time beside the command")
    parser.add_argument("--scales", nargs="+", type=int, choices=(1, 10), default=(1, 10))
    arguments = parser.parse_args()
    if "start" in (arguments.features or ["start"]):
        with tempfile.TemporaryDirectory() as scratch:
            start(Path(scratch))
    print_row(HEADER), print_row(["---"] * len(HEADER))
    for feature in FEATURES:
        if any(word in feature.name for word in arguments.features or [""]):
            for scale in arguments.scales:
                with tempfile.TemporaryDirectory() as scratch:
                    print_row(row(feature, arguments.data.absolute(), Path(scratch), scale, {*arguments.only}))


if __name__ == "__main__":
    main()
