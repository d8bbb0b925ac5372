import pytest
import torch

from exporter import CAPACITY_BYTES, UNWRITTEN


class Wrapper(torch.Tensor):
    """Has no memory of its own, like a distributed tensor."""

    @classmethod
    def __torch_dispatch__(cls, *_):
        return NotImplemented


REFUSED = {
    "one byte too many": (lambda: torch.ones(CAPACITY_BYTES + 1, dtype=torch.uint8), ValueError, "2097153 bytes"),
    "too large to gather": (lambda: torch.ones(1).expand(1 << 50), ValueError, "the slot only 2097152"),
    "unknown type": (lambda: torch.ones(1, dtype=torch.complex128), TypeError, "torch.complex128"),
    "sparse": (lambda: torch.ones(2, 2).to_sparse(), TypeError, "sparse or nested"),
    "nested": (lambda: torch.nested.nested_tensor([torch.ones(1)], layout=torch.jagged), TypeError, "sparse or nested"),
    "another device": (lambda: torch.ones(1, device="meta"), ValueError, "on meta, and the slot is on cuda:0"),
    "wrapper": (lambda: torch.Tensor._make_wrapper_subclass(Wrapper, (4,)), TypeError, "no memory of its own"),
    "no tensor": (lambda: [1.0], TypeError, "not list"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_is_refused_leaves_the_slot_unwritten_and_usable(slot, exporter, case):
    make, error, message = REFUSED[case]
    tensor = make()

    with pytest.raises(error, match=message):
        slot.write(tensor)

    assert exporter.read(1) == UNWRITTEN
    assert slot.write(torch.ones(1)).shape == (1,)
