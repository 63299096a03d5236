"""Python loads this at start-up in each process of the checks and the benchmark. It records calls into the library."""

import functools
import json
import os
import sys
import threading
import time
import types
from importlib.machinery import SourceFileLoader

from pawl_values import OPERATORS, encode_arguments

HERE = os.path.dirname(os.path.abspath(__file__))
with open(os.path.join(HERE, "setup.json"), encoding="utf-8") as setup_file:
    SETUP = json.load(setup_file)
FILES = {os.path.join(SETUP["root"], name) for name in SETUP["files"]}
IS_BENCHMARK = SETUP["isBenchmark"]

# These mean what they do in node/tape.ts.
FIRST_CALLS, BURST_CALLS, BURST_GROWTH = 400, 6, 1.02
MOST_CALLS, MOST_CHARACTERS = 20_000, 8e6
LARGE_ROOM, SMALL_ROOM, SHARE = 400_000, 2000, 1e6
CLOCK_SPEED = 300
MOST_PARTS = 30

real_clock = time.perf_counter
START = real_clock()


class Tape:
    """Decides which calls are recorded, and writes them at once."""

    def __init__(self):
        self.calls, self.sizes = {}, {}
        self.seen = self.written = self.characters = 0
        self.next_burst = FIRST_CALLS
        self.file = None
        self.lock = threading.Lock()

    def wants(self, name):
        self.seen += 1
        if self.seen >= self.next_burst + BURST_CALLS:
            self.next_burst = int(self.seen * BURST_GROWTH) + BURST_CALLS
        count = self.calls[name] = self.calls.get(name, 0) + 1
        if count > FIRST_CALLS and self.seen < self.next_burst:
            return False
        return self.written < MOST_CALLS and self.characters < MOST_CHARACTERS

    def write(self, call):
        line = json.dumps(call) + "\n"
        with self.lock:
            if self.file is None:
                path = os.path.join(HERE, "calls", os.urandom(8).hex() + ".jsonl")
                self.file = os.open(path, os.O_WRONLY | os.O_CREAT)
                header = {"language": "python", "program": sys.executable, "argv": sys.argv}
                os.write(self.file, (json.dumps(header) + "\n").encode())
            os.write(self.file, line.encode())
            self.characters += len(line)
            self.sizes[call["name"]] = self.sizes.get(call["name"], 0) + len(line)
            self.written += 1
            return self.written - 1


tape = Tape()
state = threading.local()
modules = {}  # The library's, by name. The value is how a replay finds it: `src:package.module`.
references = {}  # By id. Each holds on to its object, so that the id stays its own.
exports = {}


def forget():
    """A forked process writes a file of its own, in which no earlier call has a number."""
    tape.__init__()
    references.clear()


def export_of(value, name):
    """Where a caller finds a function or class: in the public module with the shortest name. Private ones may change."""
    if id(value) not in exports:
        holders = [each for each in modules if getattr(sys.modules.get(each), "__dict__", {}).get(name) is value]
        public = [each for each in holders if not any(part.startswith("_") for part in [*each.split("."), name])]
        module = min(public or (holders if IS_BENCHMARK else []), key=len, default=None)
        exports[id(value)] = (value, module and {"kind": "export", "text": modules[module], "path": [name]})
    return exports[id(value)][1]


def is_library_class(cls):
    return getattr(cls, "__module__", None) in modules


def reference_to(value):
    if id(value) in references:
        return references[id(value)][1]
    if isinstance(value, (type, types.FunctionType)) and is_library_class(value):
        return export_of(value, value.__name__)
    owner = is_library_class(type(value)) and export_of(type(value), type(value).__name__)
    if owner and hasattr(type(value), "__members__"):
        return {**owner, "path": [*owner["path"], value.name]}
    return None


def follow(value, step, path=()):
    """Remembers a result, so that later calls on it and with it can be replayed."""
    reference = {"kind": "result", "step": step, "path": list(path)}
    if isinstance(value, types.FunctionType) and not path and value.__code__.co_filename in FILES:
        return watch(value, value.__name__, lambda args: ({"callee": reference}, args))
    if is_library_class(type(value)) and not hasattr(type(value), "__members__"):
        references.setdefault(id(value), (value, reference))
    elif type(value) in (list, tuple) and len(path) < 2:
        for index, part in enumerate(value[:MOST_PARTS]):
            follow(part, step, (*path, index))
    return value


def record(name, find_callee, args, keywords):
    try:
        call, args = find_callee(args)
        if not call["callee"]:
            return None
        room = LARGE_ROOM if tape.sizes.get(name, 0) < SHARE else SMALL_ROOM
        return tape.write({"name": name, **call, "args": encode_arguments(args, keywords, room, reference_to, modules)})
    except Exception:
        # A call that cannot be written down must still be made.
        return None


def watch(function, name, find_callee, is_init=False):
    def begin(args, keywords, caller):
        is_outside = caller.f_code.co_filename not in FILES
        return record(name, find_callee, args, keywords) if is_outside and tape.wants(name) else None

    @functools.wraps(function)
    def watched(*args, **keywords):
        if getattr(state, "is_inside", False):
            return function(*args, **keywords)
        state.is_inside = True
        try:
            step = begin(args, keywords, sys._getframe(1))
            result = function(*args, **keywords)
            if step is not None and is_init:
                follow(args[0], step)
            return result if step is None else follow(result, step)
        finally:
            state.is_inside = False

    # `inspect.iscoroutinefunction` must still say so, or a framework would not await it.
    @functools.wraps(function)
    async def watched_async(*args, **keywords):
        step = None if getattr(state, "is_inside", False) else begin(args, keywords, sys._getframe(1))
        result = await function(*args, **keywords)
        return result if step is None else follow(result, step)

    wrapper = watched_async if getattr(getattr(function, "__code__", None), "co_flags", 0) & 0x80 else watched
    for extra in ("cache_clear", "cache_info"):
        if hasattr(function, extra):
            setattr(wrapper, extra, getattr(function, extra))
    return wrapper


def watch_member(cls, name, member):
    label = f"{cls.__name__}.{name}"

    def on_class(owner, args):
        return {"callee": export_of(owner, owner.__name__), "method": name}, args

    def on_object(args):
        return {"callee": reference_to(args[0]), "method": name}, args[1:]

    def made(owner, args):
        return {"callee": export_of(owner, owner.__name__)}, args[1:]

    if name == "__init__" and isinstance(member, types.FunctionType):
        return watch(member, cls.__name__, lambda args: made(type(args[0]), args), is_init=True)
    if name == "__new__" and isinstance(member, staticmethod) and issubclass(cls, (tuple, str, int, float)):
        return staticmethod(watch(member.__func__, cls.__name__, lambda args: made(args[0], args)))
    if name.startswith("_") and name not in OPERATORS:
        return None
    if isinstance(member, staticmethod):
        return staticmethod(watch(member.__func__, label, lambda args: on_class(cls, args)))
    if isinstance(member, classmethod):
        return classmethod(watch(member.__func__, label, lambda args: on_class(args[0], args[1:])))
    return watch(member, label, on_object) if isinstance(member, types.FunctionType) else None


def watch_function(function, name):
    watched = watch(function, name, lambda args: ({"callee": export_of(watched, name)}, args))
    return watched


def watch_module(module):
    for name, value in list(vars(module).items()):
        is_function = isinstance(value, (types.FunctionType, type(functools.lru_cache(None)(len))))
        if not (is_function or isinstance(value, type)) or value.__module__ != module.__name__:
            continue
        if is_function and (IS_BENCHMARK or not name.startswith("_")) and not name.startswith("__"):
            setattr(module, name, watch_function(value, name))
        elif not is_function and value.__name__ == name and not hasattr(value, "__members__"):
            for key, member in list(vars(value).items()):
                watched = watch_member(value, key, member)
                if watched:
                    setattr(value, key, watched)


def exec_module(loader, module, run=SourceFileLoader.exec_module):
    path, name = os.path.realpath(loader.path), module.__name__
    if path not in FILES or name == "__main__":
        return run(loader, module)
    FILES.add(loader.path)
    levels = name.count(".") + 1 + (os.path.basename(path) == "__init__.py")
    modules[name] = f"{os.path.relpath(os.path.join(path, *['..'] * levels), SETUP['root'])}:{name}"
    run(loader, module)
    watch_module(module)
    return None


def speed_up(name, unit):
    clock = getattr(time, name)

    def faster():
        gained = (real_clock() - START) * CLOCK_SPEED * unit
        return clock() + type(unit)(gained)

    # A class that keeps its timer would make a method of a plain function.
    setattr(time, name, functools.update_wrapper(functools.partial(faster), clock))


SourceFileLoader.exec_module = exec_module
os.register_at_fork(after_in_child=forget)
if IS_BENCHMARK:
    speed_up("perf_counter", 1.0)
    speed_up("perf_counter_ns", 10**9)
    speed_up("time", 1.0)
