// A model on loopback that answers from a script, in each agent's protocol. It is their proxy too, so nothing goes elsewhere.
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";

/** Each step of `script` is a function of what the agent has just been told, and gives `{ tool, args }` or `{ text }`. */
export async function serve(script) {
  const model = { faults: [], steps: 0 };
  const next = (messages) => {
    const isOwn = (it) => ["assistant", "model"].includes(it.role) || it.type?.endsWith("_call");
    const news = JSON.stringify(messages.slice(messages.findLastIndex(isOwn) + 1));
    try {
      return script[model.steps++](news);
    } catch (fault) {
      model.faults.push(`step ${model.steps}: ${fault.message}\n${news.slice(-1500)}`);
      return { text: "Shall I stop?" };
    }
  };
  const server = http.createServer(async (request, response) => {
    const body = await json(request).catch(() => ({}));
    const send = (...events) => {
      response.writeHead(200, { "content-type": "text/event-stream" });
      const frame = (event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`;
      response.end(events.map(frame).join(""));
    };
    if (request.url.includes("streamGenerateContent")) {
      const { tool, args, text, tokens = 10 } = next(body.contents);
      const parts = [tool ? { functionCall: { name: tool, args } } : { text }];
      send({ candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }], usageMetadata: { promptTokenCount: tokens } });
    } else if (request.url.includes(":generateContent")) {
      // Gemini asks for a summary when the count of tokens says that its context is full.
      const content = { role: "model", parts: [{ text: "<state_snapshot>Some work was done.</state_snapshot>" }] };
      response.writeHead(200, { "content-type": "application/json" });
      response.end(JSON.stringify({ candidates: [{ content, finishReason: "STOP" }] }));
    } else if (request.url.includes("chat/completions")) {
      const { tool, args, text } = next(body.messages);
      const call = { index: 0, id: `call${model.steps}`, type: "function", function: { name: tool, arguments: JSON.stringify(args) } };
      const delta = tool ? { role: "assistant", tool_calls: [call] } : { role: "assistant", content: text };
      send({ choices: [{ index: 0, delta }] }, { choices: [{ index: 0, delta: {}, finish_reason: tool ? "tool_calls" : "stop" }] }, "[DONE]");
    } else if (request.url.includes("/v1/messages?") && body.tools?.length) {
      const { tool, args, text } = next(body.messages);
      const content_block = tool ? { type: "tool_use", id: `call${model.steps}`, name: tool, input: {} } : { type: "text", text: "" };
      const delta = tool ? { type: "input_json_delta", partial_json: JSON.stringify(args) } : { type: "text_delta", text };
      const usage = { input_tokens: 10, output_tokens: 10 };
      send(
        { type: "message_start", message: { id: `message${model.steps}`, type: "message", role: "assistant", model: body.model, content: [], usage } },
        { type: "content_block_start", index: 0, content_block },
        { type: "content_block_delta", index: 0, delta },
        { type: "content_block_stop", index: 0 },
        { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
        { type: "message_stop" },
      );
    } else if (request.url.endsWith("/responses") && !body.text?.format) {
            const { tool, namespace, args, text } = next(body.input);
      const call = typeof args === "string" ? { type: "custom_tool_call", input: args } : { type: "function_call", arguments: JSON.stringify(args) };
      const item = tool ? { ...call, name: tool, namespace, call_id: `call${model.steps}` } : { type: "message", role: "assistant", content: [{ type: "output_text", text }] };
      send({ type: "response.output_item.done", item }, { type: "response.completed", response: { id: `response${model.steps}` } });
    } else {
      response.writeHead(400).end();
    }
  });
  server.on("connect", (_, socket) => socket.destroy());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(model, { address: `http://127.0.0.1:${server.address().port}`, close: () => server.close() });
}
