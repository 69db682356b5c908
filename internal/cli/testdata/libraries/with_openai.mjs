// Agents written on the openai package alone. The input names the one to run.
import OpenAI from "openai";

const client = new OpenAI();
const asked = { model: "gpt-4o-mini", max_tokens: 50 };
const parameters = { type: "object", properties: { order: { type: "string" } } };
const refund = ({ order }) => `refunded ${order}`;

export async function answer(question) {
  const messages = [{ role: "user", content: question }];
  if (question === "runner") {
    const tool = { name: "refund", parameters, parse: JSON.parse, function: refund };
    return client.chat.completions.runTools({ ...asked, messages, tools: [{ type: "function", function: tool }] });
  }
  const tools = [{ type: "function", function: { name: "refund", parameters } }];
  const { message } = (await client.chat.completions.create({ ...asked, messages, tools })).choices[0];
  const [call] = message.tool_calls;
  messages.push(message, { role: "tool", tool_call_id: call.id, content: refund(JSON.parse(call.function.arguments)) });
  return client.chat.completions.create({ ...asked, messages, stream: question === "stream" });
}
