"""Time Covey and a peer in turn: the best of three after a warm-up."""

import re
import subprocess
import sys
import time
from concurrent.futures import Future, wait
from pathlib import Path
from threading import Thread


def seconds(work):
    start = time.perf_counter()
    outcome = work()
    return time.perf_counter() - start, outcome


def race(name, ours, peer, target=None, repeats=1, peer_rounds=3):
    """Prints a table row, and returns both outcomes. `repeats` averages work too short to time once."""
    _, outcome = seconds(ours)
    warm, peer_outcome = seconds(peer)
    own_times, peer_times = [], [] if peer_rounds else [warm]
    for turn in range(3):
        time.sleep(0.1)  # lets the other's threads stop spinning
        own_times.append(seconds(lambda: [ours() for _ in range(repeats)])[0] / repeats)
        if turn < peer_rounds:
            peer_times.append(seconds(lambda: [peer() for _ in range(repeats)])[0] / repeats)
    own, other = min(own_times), min(peer_times)
    row(name, f"{own:.3g} s", f"{other:.3g} s", f"{other / own:.1f}x", f"{target}x" if target else "")
    return outcome, peer_outcome


def row(*cells):
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def race_header():
    header("Work", "Covey", "Peer", "Ratio", "Target")


def command(*arguments):
    """Runs Python in a process of its own. Its seconds, its peak memory in GB, and what it printed."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    printed, peak = Future(), 0
    Thread(target=lambda: printed.set_result(process.stdout.read().decode())).start()
    while not wait([printed], 0.02).done:  # getrusage would count this process's memory too, from before the exec
        status = Path(f"/proc/{process.pid}/status").read_text()
        peak = max([peak, *map(int, re.findall(r"VmHWM:\s+(\d+)", status))])
    assert process.wait() == 0, printed.result()
    return time.perf_counter() - start, peak * 1024 / 1e9, printed.result()
