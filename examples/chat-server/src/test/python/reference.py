"""Says what Hugging Face's own libraries make of a model. It reads a job as JSON, and prints the answer as JSON."""

import json
import sys
from typing import Any


def greedy(folder: str, prompts: list[Any], tokens: int) -> list[dict[str, Any]]:
    """Continues each prompt, which is a text or a list of messages."""
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    answers = []
    for prompt in prompts:
        if isinstance(prompt, str):
            ids = tokenizer.encode(prompt)
        elif tokenizer.chat_template:
            ids = tokenizer.apply_chat_template(prompt, add_generation_prompt=True)
        else:
            ids = tokenizer.encode(
                "".join(f"{turn['role']}: {turn['content']}\n" for turn in prompt)
                + "assistant:"
            )
        output = model.generate(
            torch.tensor([ids]),
            attention_mask=torch.ones(1, len(ids)),
            do_sample=False,
            max_new_tokens=tokens,
            output_logits=True,
            return_dict_in_generate=True,
        )
        best = torch.cat(output.logits).log_softmax(-1).topk(20)
        answers.append(
            {
                "prompt": ids,
                "tokens": output.sequences[0, len(ids) :].tolist(),
                "top": best.indices.tolist(),
                "logprobs": best.values.tolist(),
            }
        )
    return answers


def decode(file: str, text: str) -> dict[str, Any]:
    """Decodes every token as it reads after another one, and encodes a text."""
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(file)
    first = tokenizer.token_to_id("a")
    pairs = [[first, token] for token in range(tokenizer.get_vocab_size())]
    return {
        "texts": [
            pair[1:]
            for pair in tokenizer.decode_batch(pairs, skip_special_tokens=False)
        ],
        "special": sorted(
            token
            for token, added in tokenizer.get_added_tokens_decoder().items()
            if added.special
        ),
        "encoded": tokenizer.encode(text, add_special_tokens=False).ids,
    }


if __name__ == "__main__":
    job = json.load(sys.stdin.buffer)
    json.dump(greedy(**job) if sys.argv[1] == "greedy" else decode(**job), sys.stdout)
