// Runs an asynchronous task one at a time. Calls made meanwhile become a single further run, so
// answers arrive in the order asked and quick strokes never queue up at the server.

/** The function that is returned resolves when no run is left. */
export function coalesce(task) {
  let running = null;
  let wanted = false;
  async function run() {
    try {
      while (wanted) {
        wanted = false;
        await task();
      }
    } finally {
      running = null;
    }
  }
  return () => {
    wanted = true;
    return (running ??= Promise.resolve().then(run));
  };
}
