// Makes the POST that its input describes, and catches every failure.
import { request } from "node:http";
import { text as readText } from "node:stream/consumers";

const withHTTP = (job) =>
  new Promise((resolve) => {
    request(job.url, { method: "POST" }, async (reply) => resolve(`${reply.statusCode} ${await readText(reply)}`)).end(job.body);
  });

const withFetch = async (job) => {
  const signal = job.timeout ? AbortSignal.timeout(job.timeout * 1000) : undefined;
  const reply = await fetch(job.url, { method: "POST", body: job.body, headers: job.headers, signal });
  let text = "";
  for await (const part of reply.body) {
    text += Buffer.from(part).toString();
    if (job.heard) await fetch(job.heard);
  }
  return `${reply.status} ${reply.url} ${reply.headers.get("x-request-id")} ${text}`;
};

export const ask = async (job) => {
  let result;
  for (let i = 0; i < (job.times || 1); i++) {
    result = await (job.client === "other" ? withHTTP : withFetch)(job).catch((error) =>
      error.name === "TimeoutError" ? "caught a timeout" : `caught ${error}`,
    );
  }
  return result;
};
