"""Writes arguments down, and makes them again. The format is that of protocol.ts."""

import builtins
import importlib
import marshal
import operator
import types

DEEPEST = 40
SAFE_INTEGER = 2**53

# A change may rightly move these to another method, so a replay uses the operator.
OPERATORS = {
    f"__{name}__": getattr(operator, f"__{name}__")
    for name in "eq ne lt le gt ge add sub mul truediv floordiv mod pow neg and or xor getitem setitem contains".split()
}
OPERATORS.update(__len__=len, __str__=str, __iter__=iter, __bool__=bool, __call__=lambda f, *a, **k: f(*a, **k))

CONTAINERS = {"tuple": tuple, "set": set, "frozenset": frozenset}
PICKLED_MODULES = {"builtins", "collections", "datetime", "decimal", "fractions", "operator", "pathlib", "re", "uuid", "numpy"}
ITERATORS = (type(iter([])), type(iter(())), type(iter(range(0))), type(iter("")), type(iter("é")))


class Unrecordable(Exception):
    pass


class Unavailable(Exception):
    """An export or an earlier result is not there."""


def encode_leaf(value):
    """Arguments and results spell these alike. `NotImplemented` for anything else."""
    if value is None or type(value) in (bool, str) or (type(value) is int and abs(value) < SAFE_INTEGER):
        return value
    if type(value) is int:
        return {"kind": "bigint", "text": hex(value)}
    if type(value) is float:
        return {"kind": "float", "text": repr(value)}
    if type(value) is bytes:
        return {"kind": "bytes", "text": value.decode("latin1")}
    return NotImplemented


def names_in(code):
    inner = [names_in(each) for each in code.co_consts if isinstance(each, types.CodeType)]
    return set(code.co_names).union(*inner)


def encode_arguments(args, keywords, room, reference_to, library):
    """Lists and texts that do not fit the room are cut short."""
    floor = -room - 20_000

    def items(values, depth):
        found = []
        for value in values:
            if room < 0 and len(found) > 8:
                break
            found.append(encode(value, depth + 1))
        return found

    def callback(function, depth):
        """A caller's function: its code, and the values that it uses of those around it."""
        code = function.__code__
        used = names_in(code) & function.__globals__.keys()
        return {
            "kind": "callback",
            "text": marshal.dumps(code.replace(co_filename="caller")).decode("latin1"),
            "fields": {name: encode(function.__globals__[name], depth + 10) for name in used},
            "items": [
                items([cell.cell_contents for cell in function.__closure__ or ()], depth + 10),
                items(function.__defaults__ or (), depth),
            ],
        }

    def encode(value, depth):
        nonlocal room
        room -= 8
        if depth > DEEPEST or room < floor:
            raise Unrecordable
        kind = type(value)
        if kind in (str, bytes):
            value = value[: max(room, 1000)]
            room -= len(value)
        leaf = encode_leaf(value)
        if leaf is not NotImplemented:
            return leaf
        reference = reference_to(value)
        if reference:
            return reference
        if kind is list:
            return items(value, depth)
        if kind is dict:
            return {"kind": "map", "items": items(map(list, value.items()), depth)}
        if kind in CONTAINERS.values():
            return {"kind": kind.__name__, "items": items(value, depth)}
        if kind in ITERATORS:
            import copy

            return {"kind": "iterator", "items": items(copy.copy(value), depth)}
        if kind is types.ModuleType and value.__name__ not in library:
            return {"kind": "global", "text": value.__name__, "path": []}
        if kind is types.FunctionType and value.__module__ not in library:
            return callback(value, depth)
        owner = value if isinstance(value, type) else kind
        if owner.__module__.split(".")[0] not in PICKLED_MODULES:
            raise Unrecordable
        import pickle

        data = pickle.dumps(value)
        room -= len(data)
        # The library's own objects may be laid out otherwise after a change.
        if room < floor or any(name.encode() in data for name in library):
            raise Unrecordable
        return {"kind": "pickle", "text": data.decode("latin1"), "path": [repr(value)[:80]]}

    encoded = [encode(arg, 0) for arg in args]
    if keywords:
        encoded.append({"kind": "keywords", "fields": {key: encode(each, 0) for key, each in keywords.items()}})
    return encoded


class Scene:
    """What the calls of one case share."""

    def __init__(self, modules, on_callback=lambda args: None):
        self.modules, self.results, self.on_callback = modules, {}, on_callback

    def locate(self, reference):
        try:
            if reference["kind"] == "result":
                value = self.results[reference["step"]]
            else:
                name = reference["text"]
                value = self.modules[name] if reference["kind"] == "export" else importlib.import_module(name)
            for key in reference["path"]:
                value = value[key] if isinstance(key, int) else getattr(value, key)
            return value
        except (LookupError, AttributeError, TypeError, ImportError):
            raise Unavailable from None

    def callback(self, value):
        around = {name: self.decode(each) for name, each in value["fields"].items()}
        cells, defaults = map(self.decode, value["items"])
        code = marshal.loads(value["text"].encode("latin1"))
        closure = tuple(map(types.CellType, cells))
        function = types.FunctionType(code, {**around, "__builtins__": builtins}, None, tuple(defaults), closure)

        def stand_in(*args, **keywords):
            result = function(*args, **keywords)
            if result is None:
                self.on_callback(args)
            return result

        return stand_in

    def decode(self, value):
        if isinstance(value, list):
            return [self.decode(each) for each in value]
        if not isinstance(value, dict):
            return value
        kind, text = value["kind"], value.get("text", "")
        if kind in ("export", "result", "global"):
            return self.locate(value)
        if kind == "callback":
            return self.callback(value)
        if kind == "float":
            return float(text)
        if kind == "bigint":
            return int(text, 0)
        if kind == "bytes":
            return text.encode("latin1", "replace")
        if kind == "pickle":
            return importlib.import_module("pickle").loads(text.encode("latin1"))
        try:
            return {**CONTAINERS, "map": dict, "iterator": iter}[kind](self.decode(value["items"]))
        except TypeError:
            # A derived key cannot be hashed.
            raise Unavailable from None

    def arguments(self, values):
        last = values[-1] if values else None
        if not (isinstance(last, dict) and last["kind"] == "keywords"):
            return self.decode(values), {}
        return self.decode(values[:-1]), {key: self.decode(each) for key, each in last["fields"].items()}

    def callable(self, call):
        target, method = self.locate(call["callee"]), call.get("method")
        if method in OPERATORS:
            return lambda *args, **keywords: OPERATORS[method](target, *args, **keywords)
        if method and not hasattr(target, method):
            raise Unavailable
        return getattr(target, method) if method else target
