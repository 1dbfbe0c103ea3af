"""Times contestants in turns, so that a slow minute slows them all.

Each has a process of its own, which gives its peak memory.
"""

import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor

import torch

from allyouneed.device import keep_freed_memory
from lib.measure import peak_memory_mb, speed, spread

_held = {}


def _prepare(set_up, threads=1, tune_allocator=True):
    torch.set_num_threads(threads)
    if tune_allocator:  # for the peers too
        keep_freed_memory()
    _held["work"] = set_up()
    _held["work"]()  # to warm up


def _round():
    return speed(_held["work"]), peak_memory_mb()


def take_turns(contestants, rounds):
    """From {name: set_up or (set_up, threads, tune_allocator)} to speeds."""
    spawn = multiprocessing.get_context("spawn")
    processes, measured = {}, {name: [] for name in contestants}
    for name, entry in contestants.items():
        processes[name] = ProcessPoolExecutor(1, spawn)
        arguments = entry if isinstance(entry, tuple) else (entry,)
        processes[name].submit(_prepare, *arguments).result()
    for _ in range(rounds):
        for name, process in processes.items():
            measured[name].append(process.submit(_round).result())
    results = {}
    for name, process in processes.items():
        process.shutdown()
        speeds, memory = zip(*measured[name], strict=True)
        results[name] = spread(speeds) | {"peak_memory_mb": memory[-1]}
        print(name, results[name], file=sys.stderr)
        results[name]["rounds"] = [float(f"{s:.4g}") for s in speeds]
    return results
