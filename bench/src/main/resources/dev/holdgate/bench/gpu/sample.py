"""Reads F32 logits, then samples them as many times as each line of input says."""

import sys

import torch

device = torch.device(sys.argv[1])
rows, vocabulary = map(int, sys.argv[2:4])
temperature, top_p = map(float, sys.argv[4:6])
logprobs = int(sys.argv[6])


def step(logits: torch.Tensor) -> torch.Tensor:
    """Returns each row's token on the host. Log probabilities stay on the device."""
    ordered, ids = logits.sort(descending=True)
    shares = (ordered / temperature).softmax(-1)
    shares.masked_fill_(shares.cumsum(-1) - shares >= top_p, 0)
    # The same draw as torch.multinomial makes, without its checks of the input.
    place = shares.div_(torch.empty_like(shares).exponential_()).argmax(-1, True)
    wanted = torch.cat([ordered.gather(-1, place), ordered[:, :logprobs]], -1)
    wanted.sub_(ordered.logsumexp(-1, True))
    return ids.gather(-1, place).cpu()


torch.zeros(1, device=device)
print("ready", flush=True)
given = bytearray(sys.stdin.buffer.read(rows * vocabulary * 4))
batch = torch.frombuffer(given, dtype=torch.float32).view(rows, vocabulary).to(device)
with torch.inference_mode():
    for line in sys.stdin.buffer:
        for _ in range(int(line)):
            tokens = step(batch)
        print(tokens[0].item(), flush=True)
