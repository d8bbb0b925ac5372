import struct
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from exporter import CAPACITY_BYTES, UNWRITTEN
from holdgate_ipc import Written

DTYPES = {
    torch.uint8: "U8",
    torch.int8: "I8",
    torch.uint16: "U16",
    torch.int16: "I16",
    torch.uint32: "U32",
    torch.int32: "I32",
    torch.uint64: "U64",
    torch.int64: "I64",
    torch.float64: "F64",
    torch.float32: "F32",
    torch.float16: "F16",
    torch.bfloat16: "BF16",
    torch.float8_e4m3fn: "F8_E4M3",
    torch.float8_e5m2: "F8_E5M2",
    torch.float8_e4m3fnuz: "F8_E4M3FNUZ",
    torch.float8_e5m2fnuz: "F8_E5M2FNUZ",
    torch.float8_e8m0fnu: "F8_E8M0",
    torch.complex64: "C64",
}

VIEWS = {
    "last position": lambda logits: logits[:, -1],
    "transposed": lambda logits: logits.transpose(0, 2),
    "stepped": lambda logits: logits[:, ::2, 1::2],
    "offset": lambda logits: logits[1],
    "broadcast": lambda logits: logits[0, 0].expand(3, 4),
    "scalar": lambda logits: logits[1, 2, 3],
    "empty": lambda logits: logits[:, :0],
    "needs a gradient": lambda logits: logits.requires_grad_() * 2,
    "negated by a flag": lambda logits: torch.complex(logits, logits)[1, 1, 1].conj().imag,
}


def floats(values):
    return struct.pack(f"<{len(values)}f", *values)


def assert_holds(exporter, expected):
    assert exporter.read(len(expected) + 1) == expected + UNWRITTEN


def test_each_type_keeps_its_bits_and_gets_its_holdgate_name(slot, exporter, device):
    for dtype, name in DTYPES.items():
        exporter.clear()
        raw = torch.arange(48, dtype=torch.uint8, device=device).reshape(2, 24)

        assert slot.write(raw.view(dtype)) == Written(name, (2, 24 // dtype.itemsize))
        assert_holds(exporter, bytes(range(48)))


def test_a_bool_takes_one_byte(slot, exporter, device):
    assert slot.write(torch.tensor([True, False, True], device=device)) == Written("BOOL", (3,))
    assert_holds(exporter, b"\1\0\1")


@pytest.mark.parametrize("name", VIEWS)
def test_a_view_arrives_dense_and_row_major(slot, exporter, device, name):
    view = VIEWS[name](torch.arange(24.0, device=device).reshape(2, 3, 4))

    assert slot.write(view) == Written("F32", tuple(view.shape))
    assert_holds(exporter, floats(view.flatten().tolist()))


def test_a_conjugated_view_arrives_conjugated(slot, exporter, device):
    slot.write(torch.tensor([1 + 2j, 3 - 4j], device=device).conj())

    assert_holds(exporter, floats([1, -2, 3, 4]))


def test_a_tensor_on_the_cpu_is_uploaded(slot, exporter):
    slot.write(torch.tensor([[1.0, 2.0], [3.0, 4.0]]).T)

    assert_holds(exporter, floats([1, 3, 2, 4]))


def test_a_tensor_may_fill_the_slot_and_be_overwritten_at_once(slot, exporter, device):
    tensor = torch.full((slot.capacity_bytes,), 7, dtype=torch.uint8, device=device)

    slot.write(tensor)
    tensor.zero_()

    assert exporter.read(CAPACITY_BYTES).count(7) == CAPACITY_BYTES


def test_a_thread_that_has_no_context_may_write(slot, exporter, device):
    tensor = torch.tensor([1.5], device=device)

    with ThreadPoolExecutor() as threads:
        threads.submit(slot.write, tensor).result()

    assert_holds(exporter, floats([1.5]))
