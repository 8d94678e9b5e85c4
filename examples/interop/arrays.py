"""Runs a Twill kernel on NumPy and PyTorch arrays in place, and lends them a Twill buffer, with ctypes and DLPack.

    python3 arrays.py [path/to/libtwill.so]
"""

from __future__ import annotations

import ctypes
import importlib.util
import sys
from ctypes import POINTER, c_char_p, c_int, c_int64, c_size_t, c_uint32, c_void_p, py_object
from pathlib import Path
from typing import Any, Callable

ELEMENT_FLOAT, ARG_INT, ARG_VIEW = 4, 1, 7  # of tw_element_kind and tw_arg_kind
DLPACK_CPU, DLPACK_CUDA = 1, 2
UNUSED, USED = b"dltensor", b"used_dltensor"  # a capsule keeps only a pointer to its name
SKIPPED = 77


class Element(ctypes.Structure):
    _fields_ = [("kind", c_int), ("align", c_uint32), ("size", c_size_t)]


class View(ctypes.Structure):
    _fields_ = [("buffer", c_void_p), ("element", Element), ("offset", c_int64), ("rank", c_int64),
                ("shape", c_int64 * 6), ("strides", c_int64 * 6)]


class Value(ctypes.Union):
    _fields_ = [("i", c_int64), ("view", View)]


class Arg(ctypes.Structure):
    _fields_ = [("kind", c_int), ("value", Value)]


class Grid(ctypes.Structure):
    _fields_ = [("size", c_int64 * 3)]


class Error(ctypes.Structure):
    _fields_ = [("status", c_int), ("message", c_char_p)]


def declare(library: ctypes.CDLL, name: str, result: Any, *parameters: Any) -> None:
    function = getattr(library, name)
    function.restype, function.argtypes = result, parameters


tw = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libtwill.so")
declare(tw, "tw_last_error", POINTER(Error))
declare(tw, "tw_release", None, c_void_p)
declare(tw, "tw_accel_open", c_void_p, c_char_p)
declare(tw, "tw_accel_stream", c_void_p, c_void_p)
declare(tw, "tw_stream_wrap", c_void_p, c_void_p, c_void_p)
declare(tw, "tw_sync", c_int, c_void_p)
declare(tw, "tw_program_load", c_void_p, c_void_p, c_char_p, c_void_p)
declare(tw, "tw_program_kernel", c_void_p, c_void_p, c_char_p)
declare(tw, "tw_launch_args", c_int, c_void_p, c_void_p, Grid, POINTER(Arg), c_size_t)
declare(tw, "tw_buffer_new_shaped", c_void_p, c_void_p, Element, c_int, POINTER(c_int64))
declare(tw, "tw_view_of", View, c_void_p)
declare(tw, "tw_view_from_dlpack", View, c_void_p, c_void_p)
declare(tw, "tw_view_to_dlpack", c_void_p, View)

python = ctypes.pythonapi
declare(python, "PyCapsule_New", py_object, c_void_p, c_char_p, c_void_p)
declare(python, "PyCapsule_GetPointer", c_void_p, py_object, c_char_p)
declare(python, "PyCapsule_SetName", c_int, py_object, c_char_p)


def check(succeeded: object) -> None:
    if not succeeded:
        raise RuntimeError(tw.tw_last_error().contents.message.decode())


def borrow(accel: int, array: Any) -> View:
    """A view of an array's own memory. Release its buffer."""
    capsule = array.__dlpack__()
    view = tw.tw_view_from_dlpack(accel, python.PyCapsule_GetPointer(capsule, UNUSED))
    check(view.buffer)
    python.PyCapsule_SetName(capsule, USED)  # Twill will call the deleter now, so the capsule must not
    return view


class Lent:
    """A view as `from_dlpack` takes it."""

    def __init__(self, view: View, device_type: int) -> None:
        self.view, self.device_type = view, device_type

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.device_type, 0

    def __dlpack__(self, **_: object) -> object:
        tensor = tw.tw_view_to_dlpack(self.view)
        check(tensor)
        return python.PyCapsule_New(tensor, UNUSED, None)


def activate(accel: int, stream: int, bias: View, values: View) -> None:
    program = tw.tw_program_load(accel, bytes(Path(__file__).with_name("layer.c")), None)
    rows, columns = values.shape[:2]
    args = (Arg * 4)(Arg(ARG_INT, Value(i=rows)), Arg(ARG_INT, Value(i=columns)),
                     Arg(ARG_VIEW, Value(view=bias)), Arg(ARG_VIEW, Value(view=values)))
    status = tw.tw_launch_args(stream, tw.tw_program_kernel(program, b"activate"), Grid((columns, rows, 1)), args, 4)
    tw.tw_release(program)
    check(status == 0 and tw.tw_sync(stream) == 0)


def show(title: str, accel: int, stream: int, device_type: int, matrix: Any, from_dlpack: Callable[[Any], Any]) -> None:
    """Changes every other column of `matrix` in place, through a transposed view."""
    bias = tw.tw_view_of(tw.tw_buffer_new_shaped(accel, Element(ELEMENT_FLOAT, 4, 4), 1, c_int64(2)))
    zeros = from_dlpack(Lent(bias, device_type))
    values = borrow(accel, matrix[:, ::2].T)
    activate(accel, stream, bias, values)
    tw.tw_release(values.buffer)
    tw.tw_release(bias.buffer)  # `zeros` keeps the memory
    print(f"{title}: {matrix.tolist()}, bias {zeros.tolist()}")
    assert matrix.tolist() == [[0, -2, 3, -4], [5, -6, 0, 8]] and zeros.tolist() == [0, 0]


def main() -> int:
    numbers = [[-1.0, -2.0, 3.0, -4.0], [5.0, -6.0, -7.0, 8.0]]
    cpu = tw.tw_accel_open(b"cpu")
    check(cpu)
    has_numpy, has_torch = importlib.util.find_spec("numpy"), importlib.util.find_spec("torch")
    if has_numpy:
        import numpy

        show("NumPy", cpu, tw.tw_accel_stream(cpu), DLPACK_CPU, numpy.array(numbers, "float32"), numpy.from_dlpack)
    else:
        print("NumPy: skipped, since it is not installed")
    if has_torch:
        import torch

        show("PyTorch", cpu, tw.tw_accel_stream(cpu), DLPACK_CPU, torch.tensor(numbers), torch.from_dlpack)
        if torch.cuda.is_available():
            gpu = tw.tw_accel_open(b"cuda")
            stream = tw.tw_stream_wrap(gpu, torch.cuda.current_stream().cuda_stream)  # in order with PyTorch's work
            check(stream)
            show("PyTorch on CUDA", gpu, stream, DLPACK_CUDA, torch.tensor(numbers, device="cuda"), torch.from_dlpack)
            tw.tw_release(stream)
            tw.tw_release(gpu)
        else:
            print("PyTorch on CUDA: skipped, since there is no GPU")
    else:
        print("PyTorch: skipped, since it is not installed")
    tw.tw_release(cpu)
    return 0 if has_numpy or has_torch else SKIPPED


if __name__ == "__main__":
    sys.exit(main())
