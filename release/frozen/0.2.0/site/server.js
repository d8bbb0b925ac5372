// An MCP server on standard input and output, whose tools are those in tools.json.
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === "initialize") {
    send({ id, result: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "shop", version: "1" } } });
  } else if (method === "tools/list") {
    send({ id, result: { tools: JSON.parse(require("node:fs").readFileSync("tools.json")) } });
  } else if (method === "tools/call") {
    send({ id, result: { content: [{ type: "text", text: `ran ${params.name}` }] } });
  } else if (method && id !== undefined) {
    send({ id, error: { code: -32601, message: "no such method" } });
  }
});
