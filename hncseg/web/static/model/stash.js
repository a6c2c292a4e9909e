// Drafts in the browser's own storage, for as long as the server has not confirmed them.

export function stash(key, draft) {
  try {
    if (draft) localStorage.setItem(key, JSON.stringify(draft));
    else localStorage.removeItem(key);
  } catch {
    // It is full or forbidden. The page still asks before it is closed.
  }
}

/** Return the drafts under keys that start so. */
export function stashed(prefix) {
  try {
    return Object.entries(localStorage)
      .filter(([key]) => key.startsWith(prefix))
      .map(([, text]) => JSON.parse(text));
  } catch {
    return [];
  }
}
