// Runs an asynchronous task one at a time. Calls made meanwhile become a single further run, so
// answers arrive in the order asked and quick strokes never queue up at the server.

export function coalesce(task, onError) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      await task().catch(onError);
    }
    running = false;
  };
}
