"""The producer of cuda-ipc's PyTorchTest. It reads a slot's handle, and then writes logits there for each prompt."""

import base64
import os
import sys

import torch
import transformers

from holdgate_ipc import Slot


def load(name):
    """Returns a model and what turns a prompt into its tokens."""
    if name == "seeded":
        torch.manual_seed(1)
        config = transformers.GPT2Config(n_layer=2, n_head=2, n_embd=64)
        return transformers.GPT2LMHeadModel(config), lambda prompt: list(prompt.encode())
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_file=f"{name}/tokenizer.json")
    return transformers.AutoModelForCausalLM.from_pretrained(name), tokenizer.encode


def encoded(tensor):
    return base64.b64encode(tensor.cpu().numpy().tobytes()).decode()


def serve(name, device, replies):
    model, encode = load(name)
    model.to(device).eval()
    with Slot(input()) as slot, torch.inference_mode():
        print(model.device.type, file=replies, flush=True)
        for prompt in sys.stdin:
            tokens = encode(prompt.strip())
            logits = model(torch.tensor([tokens, tokens[::-1]], device=device)).logits[:, -1]
            assert not logits.is_contiguous()

            written = slot.write(logits)

            top = torch.topk(logits, 5)
            expected = map(encoded, (logits, top.values, top.indices.int()))
            print(written.dtype, *expected, *written.shape, file=replies, flush=True)


if __name__ == "__main__":
    # Whatever a library prints must not be taken for a reply.
    with os.fdopen(os.dup(1), "w") as replies:
        os.dup2(2, 1)
        serve(sys.argv[1], sys.argv[2] if torch.cuda.is_available() else "cpu", replies)
