"""What Holdgate needs to know of a PyTorch tensor."""

import torch

# By name, because older releases of PyTorch lack some of these types.
_DTYPES = {
    "torch.bool": "BOOL",
    "torch.uint8": "U8",
    "torch.int8": "I8",
    "torch.uint16": "U16",
    "torch.int16": "I16",
    "torch.uint32": "U32",
    "torch.int32": "I32",
    "torch.uint64": "U64",
    "torch.int64": "I64",
    "torch.float64": "F64",
    "torch.float32": "F32",
    "torch.float16": "F16",
    "torch.bfloat16": "BF16",
    "torch.float8_e4m3fn": "F8_E4M3",
    "torch.float8_e5m2": "F8_E5M2",
    "torch.float8_e4m3fnuz": "F8_E4M3FNUZ",
    "torch.float8_e5m2fnuz": "F8_E5M2FNUZ",
    "torch.float8_e8m0fnu": "F8_E8M0",
    "torch.complex64": "C64",
}


def dtype_name(tensor: torch.Tensor) -> str:
    """Returns the name of the tensor's type in Holdgate's DType."""
    if str(tensor.dtype) not in _DTYPES:
        raise TypeError(f"{tensor.dtype} cannot be written to a slot: convert it with to()")
    return _DTYPES[str(tensor.dtype)]


def require_readable(tensor: torch.Tensor, gpu: int) -> None:
    """Refuses anything but an ordinary tensor on the CPU or on this GPU."""
    if not isinstance(tensor, torch.Tensor):
        raise TypeError(f"expected a torch.Tensor, not {type(tensor).__name__}")
    if tensor.layout != torch.strided or tensor.is_nested:
        raise TypeError("a sparse or nested tensor cannot be written to a slot: make it dense")
    if tensor.device not in (torch.device("cpu"), torch.device("cuda", gpu)):
        raise ValueError(f"the tensor is on {tensor.device}, and the slot is on cuda:{gpu}")
    if tensor.numel() > 0 and tensor.data_ptr() == 0:
        raise TypeError(f"this {type(tensor).__name__} has no memory of its own: pass the tensor that it wraps")


def dense(tensor: torch.Tensor) -> torch.Tensor:
    """Returns a tensor whose memory holds these values in row-major order. Any gathering is on the current stream."""
    # A conjugated or negated view only sets a flag, and leaves the memory as it was.
    return tensor.detach().resolve_conj().resolve_neg().contiguous()
