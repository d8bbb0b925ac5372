"""Exports a causal language model from Hugging Face to TorchScript, for DJL.

Usage: export_model.py MODEL DIRECTORY

The directory gets `model.pt` and `tokenizer.json`. The model takes `input_ids` and
`attention_mask`, padded on the left, and returns logits of `[batch, position, token]`.
"""

import argparse
import tempfile
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer


class Logits(torch.nn.Module):
    """Builds the causal mask with operations that a trace keeps for every shape."""

    def __init__(self, model: torch.nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        places = torch.ones_like(ids).cumsum(1)
        earlier = places[:, None, None, :] <= places[:, None, :, None]
        hidden = ~(earlier & mask[:, None, None, :].bool())
        logits: torch.Tensor = self.model(
            input_ids=ids,
            attention_mask=hidden.float() * -1e30,
            position_ids=(mask.cumsum(1) - 1).clamp(min=0),
            use_cache=False,
        ).logits
        return logits


def export(name: str, directory: Path) -> None:
    """Writes the model, having checked the trace against it on a padded batch."""
    tokenizer = AutoTokenizer.from_pretrained(name)  # type: ignore[no-untyped-call]
    model = AutoModelForCausalLM.from_pretrained(
        name, dtype=torch.float32, attn_implementation="eager"
    )
    example = tokenizer("An example to trace", return_tensors="pt")
    traced = torch.jit.trace(  # type: ignore[no-untyped-call]
        Logits(model).eval(),
        (example.input_ids, example.attention_mask),
        check_trace=False,
    )

    prompts = ["One, two", "A prompt that is longer than the one that was traced"]
    tokenizer.pad_token = tokenizer.eos_token
    batch = tokenizer(prompts, return_tensors="pt", padding=True, padding_side="left")
    rows = traced(batch.input_ids, batch.attention_mask)[:, -1]
    for prompt, row in zip(prompts, rows, strict=True):
        expected = model(**tokenizer(prompt, return_tensors="pt")).logits[0, -1]
        torch.testing.assert_close(row, expected, rtol=1e-3, atol=1e-3)

    traced.save(directory / "model.pt")
    tokenizer.backend_tokenizer.no_padding()
    tokenizer.backend_tokenizer.save(str(directory / "tokenizer.json"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("directory", type=Path)
    arguments = parser.parse_args()
    directory: Path = arguments.directory
    directory.parent.mkdir(parents=True, exist_ok=True)
    # The directory appears whole or not at all, so its presence can stand for a cache.
    with tempfile.TemporaryDirectory(dir=directory.parent) as scratch, torch.no_grad():
        unfinished = Path(scratch, "model")
        unfinished.mkdir()
        export(arguments.model, unfinished)
        if not directory.exists():
            unfinished.rename(directory)


if __name__ == "__main__":
    main()
