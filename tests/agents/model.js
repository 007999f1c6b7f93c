// A model on loopback that answers from a script, in OpenAI's and in Gemini's protocol.
import { once } from "node:events";
import http from "node:http";
import { json } from "node:stream/consumers";

/** Each step of `script` is a function of what the agent has just been told, and gives `{ tool, args }` or `{ text }`. */
export async function serve(script) {
  const model = { faults: [], steps: 0, heard: 0 };
  const next = (messages) => {
    const news = JSON.stringify(messages.slice(messages.length > model.heard ? model.heard : -1));
    model.heard = messages.length;
    try {
      return script[model.steps++](news);
    } catch (fault) {
      model.faults.push(`step ${model.steps}: ${fault.message}\n${news.slice(-1500)}`);
      return { text: "Shall I stop?" };
    }
  };
  const server = http.createServer(async (request, response) => {
    const body = await json(request);
    const send = (...events) => {
      response.writeHead(200, { "content-type": "text/event-stream" });
      response.end(events.map((event) => `data: ${typeof event === "string" ? event : JSON.stringify(event)}\n\n`).join(""));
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
    } else {
      response.writeHead(400).end();
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(model, { address: `http://127.0.0.1:${server.address().port}`, close: () => server.close() });
}
