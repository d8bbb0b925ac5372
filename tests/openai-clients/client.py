"""Makes calls with OpenAI's Python client, all at once.

OpenAiClient in the test kit describes the calls and the results.
"""

import json
import os
import sys
import threading
import traceback
from typing import Any

import openai

Json = dict[str, Any]

base = openai.OpenAI(base_url=f"{sys.argv[1]}/v1", api_key="none", max_retries=0)
resumed = threading.Event()
printing = threading.Lock()


def create(call: Json) -> Any:
    client = base.with_options(api_key=call["key"])
    params = dict(call["params"])
    if "top_k" in params:
        params["extra_body"] = {"top_k": params.pop("top_k")}
    match call["route"]:
        case "chat":
            return client.chat.completions.with_raw_response.create(**params)
        case "completions":
            return client.completions.with_raw_response.create(**params)
        case "embeddings":
            return client.embeddings.with_raw_response.create(**params)
    models = client.models.with_raw_response
    return models.retrieve(params["model"]) if params else models.list()


def gather(result: Json, body: Json) -> None:
    result["bodies"].append(body)
    if body.get("usage"):
        result["usage"] = body["usage"]
    for choice in body.get("choices", []):
        said = choice.get("message") or choice.get("delta") or {}
        result["text"] += choice.get("text") or said.get("content") or ""
        result["finish_reason"] = choice["finish_reason"]
        logprobs = choice["logprobs"] or {}
        result["tokens"] += logprobs.get("content") or []
        for i, token in enumerate(logprobs.get("tokens", [])):
            result["tokens"].append(
                {
                    "token": token,
                    "logprob": logprobs["token_logprobs"][i],
                    "top_logprobs": logprobs["top_logprobs"][i],
                    "offset": logprobs["text_offset"][i],
                }
            )


def read(result: Json, call: Json) -> None:
    response = create(call)
    result["request_id"] = response.headers["x-request-id"]
    if not call["params"].get("stream"):
        gather(result, response.parse().to_dict(warnings=False))
        return
    with response.parse() as stream:
        for chunk in stream:
            gather(result, chunk.to_dict(warnings=False))
            if call["afterFirst"] == "STALL":
                resumed.wait()
            if call["afterFirst"] != "READ":
                break


def make(index: int, call: Json) -> None:
    result: Json = {"index": index, "text": "", "tokens": [], "bodies": []}
    try:
        read(result, call)
    except openai.APIError as error:
        result["error"] = {"class": type(error).__name__, "message": str(error)}
        if isinstance(error.body, dict):
            result["error"] |= error.body
        if isinstance(error, openai.APIStatusError):
            result["error"]["status"] = error.status_code
            result["error"]["retry_after"] = error.response.headers.get("retry-after")
    with printing:
        print(json.dumps(result), flush=True)


def die(failure: threading.ExceptHookArgs) -> None:
    """Ends the process, so that no test waits for a result that will never come."""
    traceback.print_exception(failure.exc_value)
    os._exit(1)


def main() -> None:
    calls = json.loads(sys.stdin.buffer.readline())
    # The client imports these on first use, which several threads must not do at once.
    _ = base.chat.completions, base.completions, base.embeddings, base.models
    threading.excepthook = die
    for index, call in enumerate(calls):
        threading.Thread(target=make, args=(index, call)).start()
    sys.stdin.buffer.read()
    resumed.set()


if __name__ == "__main__":
    main()
