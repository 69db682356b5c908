// An agent of the Vercel AI SDK. The input names the way to run it.
import { openai } from "@ai-sdk/openai";
import { generateText, stepCountIs, streamText } from "ai";

import { refund } from "./tools";

export function answer(question: string) {
  const model = question.includes("chat") ? openai.chat("gpt-4o-mini") : openai("gpt-4o-mini");
  const run = question.includes("stream") ? streamText : generateText;
  return run({ model, prompt: question, tools: { refund }, stopWhen: stepCountIs(3), maxOutputTokens: 50 });
}
