"""Calls users' functions for gpujob. Requests and answers are lines of JSON on descriptors 3 and 4: see python.go.

The arguments are the marker that ends each call's output, and the modules to import while gpujob is still starting.
"""
from __future__ import annotations

import sys

sys.path = [folder for folder in sys.path if folder]  # a file in the working folder must not stand in for a module

import contextlib
import difflib
import faulthandler
import hashlib
import importlib
import json
import linecache
import math
import mmap
import os
import random
import select
import signal
import threading
import traceback
from types import ModuleType
from typing import TYPE_CHECKING, Callable, TypedDict

if TYPE_CHECKING:
    import numpy as np


class Element(TypedDict, total=False):
    kind: str
    size: int
    fields: list[Field]


class Field(TypedDict):
    name: str
    element: Element
    count: int
    offset: int


class Argument(TypedDict, total=False):
    integer: str
    float: str
    element: Element
    shape: list[int]
    offset: int


class Request(TypedDict):
    path: str
    function: str
    folder: str
    args: list[Argument] | None
    torch: bool
    key: str
    seed: int
    play: str
    inputs: str
    output: str


REQUESTS, ANSWERS = 3, 4
START = os.getcwd()
TYPE_NAMES = {
    "i8": "int8", "i16": "int16", "i32": "int32", "i64": "int64", "u8": "uint8", "u16": "uint16", "u32": "uint32", "u64": "uint64",
    "f16": "float16", "f32": "float32", "f64": "float64", "bool": "bool", "ptr": "uint64", "bf16": "bfloat16", "f8e4m3": "float8_e4m3fn",
    "f8e5m2": "float8_e5m2", "f8e4m3fnuz": "float8_e4m3fnuz", "f8e5m2fnuz": "float8_e5m2fnuz", "f8e8m0": "float8_e8m0fnu",
}


class Refusal(Exception):
    """A problem that gpujob finds, and not one that the user's code raises."""

    def __init__(self, message: str, hint: str = "", machine: bool = False) -> None:
        self.problem = {"message": message, "hint": hint, "machine": machine}


class Sources:
    """The users' files. Two folders may each have a module of one name, so only one folder's are in sight at a time."""

    def __init__(self) -> None:
        self.folder = ""
        self.hidden: dict[str, dict[str, ModuleType]] = {}
        self.loaded: dict[tuple[str, int], ModuleType] = {}

    def enter(self, folder: str) -> None:
        if folder == self.folder:
            return
        if self.folder:
            with contextlib.suppress(ValueError):
                sys.path.remove(self.folder)
            self.hidden[self.folder] = {name: sys.modules.pop(name) for name in list(sys.modules) if self.is_local(name)}
        sys.path.insert(0, folder)
        sys.modules.update(self.hidden.pop(folder, {}))
        self.folder = folder

    def is_local(self, name: str) -> bool:
        top = os.path.join(self.folder, name.partition(".")[0])
        facts = getattr(sys.modules[name], "__dict__", {})
        file = facts.get("__file__")
        return str(file).startswith((top + ".", top + os.sep)) if file else "__path__" in facts and os.path.isdir(top)

    def function(self, path: str, name: str) -> Callable[..., object]:
        self.enter(os.path.dirname(path))
        version = (path, os.stat(path).st_mtime_ns)
        if version not in self.loaded:
            module = ModuleType(f"gpujob_reference_{len(self.loaded)}")
            module.__file__, sys.modules[module.__name__] = path, module
            with open(path, "rb") as source:
                exec(compile(source.read(), path, "exec", dont_inherit=True), vars(module))
            self.loaded[version] = module
        functions = {key: value for key, value in vars(self.loaded[version]).items() if callable(value)}
        if name not in functions:
            nearest = difflib.get_close_matches(name, functions, 1)
            raise Refusal("is no function of that file", f'did you mean "{nearest[0]}"?' if nearest else "")
        return functions[name]


def numpy_type(element: Element) -> np.dtype:
    import numpy as np

    fields = element.get("fields")
    if not fields:
        return np.dtype(TYPE_NAMES[element["kind"]])
    formats = [(numpy_type(field["element"]), (field["count"],) if field["count"] else ()) for field in fields]
    return np.dtype({"names": [field["name"] for field in fields], "offsets": [field["offset"] for field in fields],
                     "formats": formats, "itemsize": element["size"]})


def value_of(argument: Argument, inputs: mmap.mmap, as_torch: bool) -> object:
    if "element" not in argument:
        return int(argument["integer"]) if "integer" in argument else float(argument["float"])
    element, shape, offset = argument["element"], argument["shape"], argument["offset"]
    if not as_torch:
        import numpy as np

        return np.frombuffer(inputs, numpy_type(element), math.prod(shape), offset).reshape(shape)
    import torch

    kind = getattr(torch, TYPE_NAMES[element["kind"]], None)
    if kind is None:
        raise Refusal(f"takes {element['kind']}, which PyTorch {torch.__version__} lacks", "use a newer one, or `as: numpy`", machine=True)
    if 0 in shape:
        return torch.empty(shape, dtype=kind)
    return torch.frombuffer(inputs, dtype=kind, count=math.prod(shape), offset=offset).reshape(shape)


def seed_generators(seed: int) -> None:
    random.seed(seed)
    importlib.import_module("numpy.random").seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].manual_seed(seed)


def pick(result: object, key: str) -> object:
    names = getattr(result, "_fields", ())
    if isinstance(result, dict):
        choices = {str(name): value for name, value in result.items()}
    elif isinstance(result, tuple) or key and isinstance(result, list):
        choices = {**{str(n): value for n, value in enumerate(result)}, **dict(zip(names, result))}
    elif key:
        raise Refusal(f"returned {type(result).__name__}, and `key` picks from a tuple or a dict")
    else:
        return result
    if not key and isinstance(result, tuple) and not any(getattr(item, "ndim", 0) for item in result):
        return result
    if key not in choices:
        complaint = f'returned nothing with the key "{key}"' if key else "returned several results, and no `key` picks one"
        raise Refusal(complaint, "the keys are: " + ", ".join(choices))
    return choices[key]


def numbers_of(result: object) -> np.ndarray:
    """Returns the result in one of the types that both NumPy and gpujob have. A complex number is two, and a struct its scalars."""
    import numpy as np

    torch = sys.modules.get("torch")
    if torch and isinstance(result, torch.Tensor):
        result = result.detach().cpu().resolve_conj().resolve_neg()
        result = (result.float() if result.is_floating_point() and result.element_size() < 4 else result).numpy()
    try:
        array = np.asarray(result)
        if array.dtype.names:
            array = importlib.import_module("numpy.lib.recfunctions").structured_to_unstructured(array)
        if array.dtype.kind == "c":
            array = np.stack([array.real, array.imag], axis=-1)
        if array.dtype.kind in "fV" and array.dtype not in (np.float32, np.float64):
            array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise Refusal(f"returned {type(result).__name__}, which is no array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        what = "None" if result is None else type(result).__name__ + (f" of {array.dtype}" if array.ndim else "")
        raise Refusal(f"returned {what}, which is no array of numbers")
    return array.astype(array.dtype.newbyteorder("="), order="C", copy=False)


class Server:
    MOST_KEPT = 4

    def __init__(self) -> None:
        self.sources = Sources()
        self.kept: dict[bytes, object] = {}  # results with several parts, so that one call serves all their keys

    def call(self, request: Request) -> object:
        with open(request["inputs"], "rb") as file:
            inputs = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        identity = b""
        if request["key"]:
            digest = hashlib.blake2b(json.dumps({**request, "key": "", "inputs": "", "output": ""}).encode())
            digest.update(inputs)
            identity = digest.digest()
        if identity in self.kept:
            return self.kept[identity]
        os.chdir(os.path.join(START, request["folder"]))
        function = self.sources.function(os.path.abspath(os.path.join(START, request["path"])), request["function"])
        args = [value_of(argument, inputs, request["torch"]) for argument in request["args"] or []]
        seed_generators(request["seed"])
        result = function(*args)
        if identity:
            self.kept = dict([*self.kept.items(), (identity, result)][-self.MOST_KEPT:])
        return result

    def answer(self, request: Request) -> str:
        try:
            numbers = numbers_of(pick(self.call(request), request["key"]))
            with open(request["output"], "wb") as output:
                output.write(numbers.reshape(-1).data)
            kind = next(kind for kind, name in TYPE_NAMES.items() if name == numbers.dtype.name)
            return json.dumps({"kind": kind, "shape": numbers.shape})
        except Refusal as refusal:
            return json.dumps({"problem": refusal.problem})
        except BaseException as error:  # sys.exit too
            return json.dumps({"problem": describe(error, request["path"], self.sources.folder)})


def describe(error: BaseException, path: str, folder: str) -> dict[str, str | int | bool]:
    """Puts an exception at the innermost line that is the user's own."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith("<")]
    what = f"{type(error).__name__}: {error}".rstrip(": ")
    if isinstance(error, SyntaxError) and error.filename:
        frames.append(traceback.FrameSummary(error.filename, error.lineno, "<module>"))
        what = f"{type(error).__name__}: {error.msg}"
    own = [frame for frame in frames if frame.filename.startswith(folder + os.sep) and "-packages" + os.sep not in frame.filename[len(folder):]]

    def shown(file: str) -> str:
        return os.path.join(os.path.dirname(path), os.path.relpath(file, folder))

    problem: dict[str, str | int | bool] = {
        "message": f"raised {what}", "raised": True,
        "hint": "\n".join(f"by way of {shown(frame.filename)}:{frame.lineno}, in {frame.name}" for frame in reversed(own[-10:-1])),
    }
    if own:
        problem.update(file=shown(own[-1].filename), line=own[-1].lineno or 0, source=linecache.getline(own[-1].filename, own[-1].lineno or 0).rstrip())
    if isinstance(error, ModuleNotFoundError) and error.name:
        package = error.name.partition(".")[0]
        problem.update(message=f"needs the module {error.name}, which {sys.executable} lacks", machine=True,
                       hint=f"install it, as with `{sys.executable} -m pip install {package}`, or set GPUJOB_PYTHON to a Python that has it")
    return problem


def end_with_owner() -> None:
    """Ends this process and its children when gpujob has gone, even in the middle of a call."""
    watch = select.poll()
    watch.register(REQUESTS, 0)
    watch.poll()
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    marker, *wanted = sys.argv[1:]
    del sys.argv[1:]
    sys.dont_write_bytecode = True
    for descriptor in REQUESTS, ANSWERS:
        os.set_inheritable(descriptor, False)
    printed = os.dup(1)
    faulthandler.enable(printed, all_threads=False)
    threading.Thread(target=end_with_owner, daemon=True).start()
    requests, answers, server = open(REQUESTS, "rb"), open(ANSWERS, "wb", buffering=0), Server()
    answers.write(b"{}\n")
    for name in wanted:
        with contextlib.suppress(Exception):  # the call that needs it will say
            importlib.import_module(name)
    for line in requests:
        answer = server.answer(json.loads(line))
        os.write(printed, marker.encode())
        answers.write(answer.encode() + b"\n")


main()
