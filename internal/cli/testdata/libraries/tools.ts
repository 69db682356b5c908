import { tool } from "ai";
import { z } from "zod";

enum Outcome {
  Done = "refunded",
}

export const refund = tool({
  inputSchema: z.object({ order: z.string() }),
  execute: ({ order }: { order: string }) => `${Outcome.Done} ${order}`,
});
