// The server's routes. Their addresses are relative to this file's, which holds the token.

const ROOT = new URL("../", import.meta.url);

export class Refusal extends Error {
  constructor({ error, atRisk }) {
    super(error);
    this.atRisk = atRisk;
  }
}

async function request(path, body) {
  const headers = { "Content-Type": "application/json" };
  const options = body && { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(new URL(path, ROOT), options).catch(() => {
    throw new Error("hncseg edit does not answer; it may have been stopped");
  });
  if (!response.ok) throw new Refusal(await response.json());
  return response;
}

export const listPictures = async () => (await request("pictures")).json();

export const describe = async (number) => (await request(`pictures/${number}`)).json();

export const imageAddress = (number) => new URL(`pictures/${number}/image`, ROOT);

export async function levels(number, sketch) {
  const response = await request(`pictures/${number}/levels`, { sketch });
  const values = new Float32Array(await response.arrayBuffer());
  return { values, width: Number(response.headers.get("Grid-Width")) };
}

export async function outline(number, sketch, beta) {
  const response = await request(`pictures/${number}/outline`, { sketch, beta });
  return new Uint32Array(await response.arrayBuffer());
}

export const save = async (number, body) => (await request(`pictures/${number}/save`, body)).json();
