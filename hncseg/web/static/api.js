// The server's routes. Their addresses are relative to this file's, which holds the token.

const ROOT = new URL("../", import.meta.url);

/** Emits "lost" when the server stops answering, and "found" when it answers again. */
export const connection = Object.assign(new EventTarget(), { isLost: false });

/** A request that got no answer. The connection has told of that, or nobody waits any more. */
export class Silence extends Error {}

export class Refusal extends Error {
  constructor({ error, atRisk, changed }) {
    super(error);
    Object.assign(this, { atRisk, changed });
  }
}

function note(isLost) {
  if (connection.isLost === isLost) return;
  connection.isLost = isLost;
  connection.dispatchEvent(new Event(isLost ? "lost" : "found"));
}

/** Resolve to the whole answer as {headers, body}, or to null if it has no content. */
async function request(path, sent, signal) {
  const headers = { "Content-Type": "application/json" };
  const options = sent && { method: "POST", headers, body: JSON.stringify(sent) };
  let response, body;
  try {
    response = await fetch(new URL(path, ROOT), { ...options, signal });
    body = await response.arrayBuffer();
  } catch {
    if (!signal?.aborted) note(true);
    throw new Silence();
  }
  note(response.status === 403); // from an editor that was started later, on the same port
  if (response.status === 403) throw new Silence();
  if (!response.ok) throw new Refusal(parsed({ body }));
  return response.status === 204 ? null : { headers: response.headers, body };
}

const parsed = ({ body }) => JSON.parse(new TextDecoder().decode(body));
const blobOf = ({ body, headers }) => new Blob([body], { type: headers.get("Content-Type") });
const pathOf = ({ number, page }, route = "") =>
  `pictures/${number}${route}${Number.isInteger(page) ? `?page=${page}` : ""}`;

export const describeFolder = () => request("pictures").then(parsed);
export const standings = (only = "") => request(`standings?only=${only}`).then(parsed);
export const activity = () => request("activity").then(parsed);
export const describe = (address) => request(pathOf(address)).then(parsed);

/** The routes of one picture. Each request names the pixels that it is about. */
export class Link {
  #about;
  #closing = new AbortController();

  constructor(number, about) {
    this.address = { number, page: about.page };
    this.#about = about;
  }

  /** Stop waiting for answers, except for those that keep work. */
  close() {
    this.#closing.abort();
  }

  status() {
    return request(pathOf(this.address, "/status"), null, this.#closing.signal).then(parsed);
  }

  async image(sketch, contrast) {
    const answer = await this.#ask("/image", { sketch, ...contrast });
    return { blob: blobOf(answer), contrast: JSON.parse(answer.headers.get("Contrast")) };
  }

  async marks(sketch) {
    return createImageBitmap(blobOf(await this.#ask("/marks", { sketch })));
  }

  async cutout(sketch, contrast) {
    return createImageBitmap(blobOf(await this.#ask("/cutout", { sketch, ...contrast })));
  }

  async levels(sketch, object) {
    const { body, headers } = await this.#ask("/levels", { sketch, object });
    return { values: new Float32Array(body), width: Number(headers.get("Grid-Width")) };
  }

  async outline(sketch) {
    const answer = await this.#ask("/outline", { sketch });
    return answer && new Uint32Array(answer.body);
  }

  async stored(sketch) {
    const answer = await this.#ask("/stored", { sketch });
    return answer && new Uint32Array(answer.body);
  }

  draft(sent) {
    return this.#ask("/draft", sent, null).then(parsed);
  }

  save(sent) {
    return this.#ask("/save", sent, null).then(parsed);
  }

  #ask(route, sent, signal = this.#closing.signal) {
    return request(pathOf(this.address, route), { picture: this.#about.picture, ...sent }, signal);
  }
}
