// Calls a server with one of the clients that applications use, and lets it fail.
"use strict";

const messages = [{ role: "user", content: "hi" }];
const aiModel = (url) => require("@ai-sdk/openai").createOpenAI({ baseURL: url, apiKey: "k" }).chat("m");

const clients = {
  fetch: async (url) => {
    const response = await fetch(url, { method: "POST" });
    if (!response.ok) throw new Error("no answer");
  },
  fetch_unchecked: async (url) => (await (await fetch(`${url}/v1/chat/completions`, { method: "POST" })).json()).choices[0],
  axios: (url) => require("axios").post(url),
  openai: (url) => new (require("openai"))({ baseURL: url, apiKey: "k", maxRetries: 0 }).chat.completions.create({ model: "m", messages }),
  anthropic: (url) =>
    new (require("@anthropic-ai/sdk"))({ baseURL: url, apiKey: "k", maxRetries: 0 }).messages.create({ model: "m", max_tokens: 1, messages }),
  google: (url) =>
    new (require("@google/genai").GoogleGenAI)({ apiKey: "k", httpOptions: { baseUrl: url } }).models.generateContent({ model: "m", contents: "hi" }),
  ai: (url) => require("ai").generateText({ model: aiModel(url), prompt: "hi", maxRetries: 0 }),
  ai_streamed: (url) => require("ai").streamText({ model: aiModel(url), prompt: "hi", maxRetries: 0, onError() {} }),
};

exports.call = (request) => {
  const [client, name, url] = JSON.parse(request);
  try {
    require.resolve(name);
  } catch {
    return "not installed";
  }
  return clients[client](url);
};
