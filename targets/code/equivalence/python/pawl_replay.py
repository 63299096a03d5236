"""Replays a job on the library in the working folder, as node/replayer.ts does. The library is not trusted."""

import builtins
import faulthandler
import gc
import importlib
import io
import json
import os
import resource
import signal
import sys
import time
import types
import warnings
from collections.abc import Iterator
from itertools import islice
from json import dumps
from os import _exit
from time import perf_counter, process_time

from pawl_read import MOST_YIELDED, ROOT, read_value, readable_names
from pawl_values import Scene, Unavailable

MOST_CALLBACKS, MOST_PRINTED, MOST_BYTES = 200, 20_000, 2 << 30
WARM_UP_SECONDS, ENOUGH_SECONDS, ENOUGH_ROUNDS = 0.002, 0.05, 3
CLOCKS = ("perf_counter", "perf_counter_ns", "time", "time_ns", "monotonic", "process_time")
GUARDED = [*((time, name) for name in CLOCKS), (sys, "stdout"), (builtins, "print"), (json, "dumps")]


class TooSlow(BaseException):
    pass


def on_alarm(*_):
    raise TooSlow


def settle(result):
    """Awaits what is async. Returns the result, and whether it was."""
    if not isinstance(result, (types.CoroutineType, types.AsyncGeneratorType)):
        return result, False
    import asyncio

    async def drain():
        items = []
        async for item in result:
            items.append(item)
            if len(items) >= MOST_YIELDED:
                break
        return iter(items)

    return asyncio.run(result if isinstance(result, types.CoroutineType) else drain()), True


def play(calls, modules, words):
    outcomes = []

    def on_callback(args):
        log = outcomes[-1].setdefault("callbacks", [])
        if len(log) < MOST_CALLBACKS:
            log.append(read_value(list(args), words, drains=False))

    scene = Scene(modules, on_callback)
    # An iterator that later calls use is not drained before them.
    used = dumps([[call["callee"], call["args"]] for call in calls[1:]])
    for step, call in enumerate(calls):
        outcome, args, keywords = {"value": {"kind": "unavailable"}}, [], {}
        outcomes.append(outcome)
        sys.stdout.seek(sys.stdout.truncate(0))
        try:
            make = scene.callable(call)
            until = process_time() + call.get("repeatMs", 0) / 1000
            while True:
                args, keywords = scene.arguments(call["args"])
                result, is_awaited = settle(make(*args, **keywords))
                if process_time() >= until:
                    break
            scene.results[step] = result
            value = read_value(result, words, drains=f'"step": {step},' not in used)
            outcome["value"] = {"kind": "promise", "items": [value]} if is_awaited else value
        except Unavailable:
            pass
        except (Exception, SystemExit) as error:
            outcome.update(value=read_value(error, words), isThrown=True)
        given = [*args, *keywords.values()]
        if not all(isinstance(each, (type(None), int, float, str, bytes)) for each in given):
            outcome["args"] = read_value(given, words, drains=False)
        if sys.stdout.tell():
            outcome["printed"] = sys.stdout.getvalue()[:MOST_PRINTED]
    for step, result in scene.results.items():
        if step < len(calls) - 1 and not isinstance(result, Iterator):
            later = read_value(result, words, drains=False)
            if later != outcomes[step]["value"]:
                outcomes[step]["later"] = later
    return outcomes


def play_within(seconds, *args):
    # A loop in C hears no signal. The process then ends, and pawl goes on without this case.
    faulthandler.dump_traceback_later(2 * seconds + 0.3, exit=True, file=sys.__stderr__)
    try:
        signal.setitimer(signal.ITIMER_REAL, seconds)
        outcomes = play(*args)
        signal.setitimer(signal.ITIMER_REAL, 0)
        return outcomes
    except TooSlow:
        return None
    finally:
        faulthandler.cancel_dump_traceback_later()


def touch(value, depth=0):
    """Does the least that makes a lazy result do its work."""
    if isinstance(value, (list, tuple, Iterator)):
        parts = list(islice(value, MOST_YIELDED))[:20]
    else:
        parts = value.values() if isinstance(value, dict) else [getattr(value, name) for name in readable_names(value)]
    for part in parts if depth < 2 else ():
        touch(part, depth + 1)


def time_call(timed, modules):
    scene, (*setup, call), batch = Scene(modules), timed["calls"], timed["batch"]
    for step, each in enumerate(setup):
        try:
            args, keywords = scene.arguments(each["args"])
            scene.results[step] = settle(scene.callable(each)(*args, **keywords))[0]
        except Exception:
            pass  # It raised for the benchmark too.
    make, variants = scene.callable(call), iter(timed["variants"])

    def run(inputs, use=None):
        began = perf_counter()
        for args, keywords in inputs:
            try:
                result = settle(make(*args, **keywords))[0]
                # A generator has done nothing yet.
                if use or isinstance(result, Iterator):
                    touch(result)
            except Exception:
                pass  # A variant may be invalid, on both sides alike.
        return (perf_counter() - began) * 1000

    recorded = scene.arguments(call["args"])

    def repeated(count=batch):
        return [scene.arguments(call["args"]) if timed["isMutating"] else recorded for _ in range(count)]

    def unseen():
        return [scene.arguments(each) for each in islice(variants, batch)]

    began = perf_counter()
    while perf_counter() - began < WARM_UP_SECONDS:
        run(repeated())
    times, began = {"repeated": [], "unseen": [], "read": []}, perf_counter()
    for rounds in range(len(timed["variants"]) // (2 * batch)):
        if rounds >= ENOUGH_ROUNDS and perf_counter() - began > ENOUGH_SECONDS:
            break
        run(repeated(1))
        times["repeated"].append(run(repeated()))
        times["unseen"].append(run(unseen()))
        times["read"].append(run(unseen(), touch))
    return times


def load_modules(names):
    modules, failures = {}, {}
    for name in names:
        folder, module = name.split(":")
        path = os.path.normpath(os.path.join(ROOT, folder))
        if path not in sys.path:
            sys.path.insert(0, path)
        try:
            modules[name] = importlib.import_module(module)
        except BaseException as error:
            failures[name] = f"{type(error).__name__}: {error}".replace(ROOT, ".")[:1000]
    return modules, failures


def main():
    with open(sys.argv[1], encoding="utf-8") as file:
        job = json.load(file)
    os.unlink(sys.argv[1])
    gc.freeze()
    out = open(os.dup(1), "w", encoding="ascii")

    def say(**line):
        out.write(f"\n{job['token']}{dumps(line)}\n")
        out.flush()

    sys.argv, sys.stdout = job["argv"] or [""], io.StringIO()
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGALRM, on_alarm)
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    before = [getattr(*each) for each in GUARDED]
    modules, failures = load_modules(job["modules"])
    say(type="loaded", failures=failures)

    words, slow_groups, start, budget = set(job["words"]), set(), process_time(), job.get("budgetMs")
    for case in job["cases"]:
        group = case.get("group")
        if budget is not None and (process_time() - start) * 1000 > budget:
            break
        if group and group in slow_groups:
            say(type="skipped", why="unavailable")
            continue
        began = perf_counter()
        outcomes = play_within(job["limitMs"]["derived" if group else "recorded"] / 1000, case["calls"], modules, words)
        if outcomes is not None:
            say(type="answer", outcomes=outcomes, ms=(perf_counter() - began) * 1000)
            continue
        say(type="skipped", why="slow")
        slow_groups.add(group)
        if budget is None:
            break
    for timed in job["timed"]:
        say(type="times", times=time_call(timed, modules))
    replaced = [each for each, value in zip(GUARDED, before) if getattr(*each) is not value]
    say(type="end", replaced=[f"{module.__name__}.{name}" for module, name in replaced])
    _exit(0)


main()
