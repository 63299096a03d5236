"""Writes a result down as a caller would find it. It reads properties, and drains iterators."""

import dis
import enum
import functools
import hashlib
import itertools
import json
import os
import re
import sys
from collections.abc import Iterator, Mapping, Set

from pawl_values import encode_leaf

MOST_ROOM, MOST_TEXT, DEEPEST, MOST_INSTANCES, MOST_YIELDED = 600_000, 20_000, 40, 3, 500
CUT = {"kind": "cut"}
ROOT = os.getcwd()
SIMPLE = (type(None), bool, int, float, str, bytes)


def is_accidental(error):
    """Whether the language raised it. Its words then name variables and types, which a harmless rewrite changes."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    if not trace:
        return False
    code = trace.tb_frame.f_code
    return dis.opname[code.co_code[trace.tb_lasti]] != "RAISE_VARARGS" or not code.co_filename.startswith(ROOT)


@functools.lru_cache(None)
def is_own(cls):
    """Whether the project wrote the class."""
    return str(getattr(sys.modules.get(cls.__module__), "__file__", "")).startswith(ROOT)


@functools.lru_cache(None)
def properties_of(cls):
    own = [base for base in cls.__mro__ if is_own(base)]
    members = [(name, member) for base in own for name, member in vars(base).items()]
    return [name for name, member in members if hasattr(member, "__get__") and not callable(member)]


def readable_names(value):
    """Its attributes, slots and properties: a caller cannot tell them apart."""
    names = [*getattr(value, "__dict__", ()), *properties_of(type(value))]
    return [name for name in dict.fromkeys(names) if not name.startswith("_")]


def attempt(get):
    try:
        return get()
    except Exception as error:
        return error


def portable(text):
    text = text.replace(ROOT, ".")
    if len(text) <= MOST_TEXT:
        return text
    return f"{text[:MOST_TEXT]}… {hashlib.sha1(text.encode('utf-8', 'replace')).hexdigest()}"


def read_value(whole, words, drains=True):
    above, room, instances = [], MOST_ROOM, 0

    def items(values, most=None):
        found = []
        try:
            for value in itertools.islice(values, most):
                found.append(read(value))
                if room < 0:
                    break
        except Exception as error:
            found.append({"kind": "thrown", "items": [read(error)]})
        return found

    def instance(value):
        nonlocal instances
        if instances >= MOST_INSTANCES:
            return CUT
        instances += 1
        fields, cls = {}, type(value)
        for name in readable_names(value):
            field = attempt(lambda: getattr(value, name))
            is_list = type(field) in (list, tuple)
            if callable(field):
                continue
            if name in words or name in getattr(cls, "__dataclass_fields__", ()):
                fields[name] = read(field)
            elif all(isinstance(each, SIMPLE) for each in (field if is_list else [field])):
                fields[name] = {"kind": "unnamed", "items": [read(field)]}
        if cls.__str__ is not object.__str__:
            fields["__str__()"] = read(attempt(lambda: str(value)))
        instances -= 1
        return {"kind": "instance", "fields": fields}

    def composite(value):
        cls = type(value)
        if isinstance(value, BaseException):
            fields = {"name": cls.__name__, "message": read(attempt(lambda: str(value)))}
            return {"kind": "error", "fields": fields, **({"text": "accidental"} if is_accidental(value) else {})}
        if isinstance(value, enum.Enum):
            return {"kind": cls.__name__, "text": str(value.name)}
        if isinstance(value, list):
            return items(value)
        if isinstance(value, tuple):
            return {"kind": "tuple", "items": items(value)}
        if isinstance(value, Mapping):
            return {"kind": "map", "items": items(map(list, value.items()))}
        if isinstance(value, Set):
            return {"kind": "set", "items": sorted(items(value), key=json.dumps)}
        if isinstance(value, Iterator):
            return {"kind": "iterator", "items": items(value, MOST_YIELDED)} if drains else CUT
        if is_own(cls):
            return instance(value)
        if callable(value):
            return {"kind": "function"}
        if hasattr(value, "tolist"):
            return {"kind": cls.__name__, "items": [read(value.tolist())]}
        if isinstance(value, complex):
            return {"kind": "complex", "items": items([value.real, value.imag])}
        return {"kind": cls.__name__, "text": portable(re.sub(r" at 0x\w+", "", str(attempt(lambda: repr(value)))))}

    def read(value):
        nonlocal room
        room -= 12
        if room < 0 or len(above) > DEEPEST:
            return CUT
        if isinstance(value, (str, bytes)) and not isinstance(value, enum.Enum):
            text = portable(str.__str__(value) if isinstance(value, str) else value.decode("latin1"))
            room -= len(text)
            return text if isinstance(value, str) else {"kind": "bytes", "text": text}
        leaf = encode_leaf(float(value) if isinstance(value, float) else value)
        if leaf is not NotImplemented:
            return leaf
        if id(value) in above:
            return {"kind": "cycle"}
        above.append(id(value))
        found = composite(value)
        above.pop()
        return found

    return read(whole)
