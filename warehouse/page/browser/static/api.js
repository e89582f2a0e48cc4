// Requests to the server. Addresses are relative, so each carries the token that starts the page's own.

export const LIST_GONE = 409;
export const HELD = 503;

class RequestError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function send(name, body = {}) {
  let response;
  try {
    const headers = { "Content-Type": "application/json" };
    response = await fetch(`api/${name}`, { method: "POST", headers, body: JSON.stringify(body) });
  } catch {
    throw new Error("The server has stopped. Run `coartic browse` again, and open its new address.");
  }
  if (response.ok) return response;
  const isJson = response.headers.get("Content-Type")?.includes("json");
  if (isJson) throw new RequestError((await response.json()).error, response.status);
  if (response.status === 403) throw new RequestError(await response.text(), response.status);
  throw new RequestError("The server failed. The terminal in which it runs says why.", response.status);
}

export async function ask(name, body) {
  return (await send(name, body)).json();
}

/** Return `values`, a number for each row of a list, and for a column of text the `labels` that they count. */
export async function askNumbers(name, body) {
  const buffer = await (await send(name, body)).arrayBuffer();
  const headerLength = new Uint8Array(buffer).indexOf(10) + 1;
  const header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 0, headerLength)));
  return { ...header, values: new Float64Array(buffer, headerLength) };
}

export async function download(body) {
  const response = await send("download", body);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = JSON.parse(response.headers.get("X-File-Name"));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  return link.download;
}

/** Return a function that starts a turn, and gives a test of whether it is still the latest. */
export function turns() {
  let latest = 0;
  return function startTurn() {
    const mine = ++latest;
    return () => mine === latest;
  };
}

/** Return a function that runs a task, and at most once more if it is called again meanwhile. */
export function oneAtATime(task) {
  let isRunning = false;
  let isWanted = false;
  return async function run() {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await task();
      }
    } finally {
      isRunning = false;
    }
  };
}
