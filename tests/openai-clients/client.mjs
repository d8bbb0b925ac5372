// Makes calls with OpenAI's npm client, all at once. OpenAiClient in the test kit describes the calls and the results.
import { createInterface } from "node:readline";
import OpenAI from "openai";

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const calls = JSON.parse((await lines.next()).value);
const resumed = lines.next();

function create(client, { route, params }) {
  switch (route) {
    case "chat":
      return client.chat.completions.create(params);
    case "completions":
      return client.completions.create(params);
    case "embeddings":
      return client.embeddings.create(params);
    default:
      return params.model ? client.models.retrieve(params.model) : client.models.list();
  }
}

function gather(result, body) {
  result.bodies.push(body);
  result.usage = body.usage ?? result.usage;
  for (const choice of body.choices ?? []) {
    result.text += choice.text ?? (choice.message ?? choice.delta).content ?? "";
    result.finish_reason = choice.finish_reason;
    const { content, tokens, token_logprobs, top_logprobs, text_offset } = choice.logprobs ?? {};
    result.tokens.push(...(content ?? []));
    tokens?.forEach((token, i) =>
      result.tokens.push({ token, logprob: token_logprobs[i], top_logprobs: top_logprobs[i], offset: text_offset[i] }),
    );
  }
}

async function make(call, index) {
  const result = { index, text: "", tokens: [], bodies: [] };
  try {
    const client = new OpenAI({ baseURL: `${process.argv[2]}/v1`, apiKey: call.key, maxRetries: 0 });
    const { data, request_id } = await create(client, call).withResponse();
    result.request_id = request_id;
    for await (const body of call.params.stream ? data : [data.body ?? data]) {
      gather(result, body);
      if (call.afterFirst === "DISCONNECT") break;
      if (call.afterFirst === "STALL") {
        await resumed;
        break;
      }
    }
  } catch (error) {
    const { status, code, param } = error;
    const message = error.error?.message ?? error.message;
    const retry_after = error.headers?.get("retry-after");
    result.error = { class: error.constructor.name, status, code, param, message, retry_after };
  }
  console.log(JSON.stringify(result));
}

await Promise.all(calls.map(make));
