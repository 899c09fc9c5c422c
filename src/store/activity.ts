// Tracks what on screen still waits for its data, so that the `rankboard:` performance marks are set at the right
// moments. Scripts and the benchmark wait for those marks.

let unfinished = 0;

export const hasUnfinishedWork = (): boolean => unfinished > 0;

/** Call when something on screen starts to wait for its data. Call the returned function once it shows that data. */
export function beginWork(): () => void {
  unfinished++;
  return () => void unfinished--;
}

/** Calls back once nothing on screen has been waiting for a whole frame. Returns a function that cancels the wait. */
export function whenSettled(callback: () => void): () => void {
  let wasSettled = false;
  const check = (): void => {
    if (wasSettled && unfinished === 0) return callback();
    wasSettled = unfinished === 0;
    wait();
  };
  // A hidden page gets no frames.
  let cancel: () => void;
  const wait = (): void => {
    const id = document.hidden ? window.setTimeout(check, 100) : requestAnimationFrame(check);
    cancel = document.hidden ? () => clearTimeout(id) : () => cancelAnimationFrame(id);
  };
  wait();
  return () => cancel();
}

/** Sets the mark once for each time that logs are opened. */
export function markFirstChart(): void {
  const timeOf = (name: string): number => performance.getEntriesByName(name, 'mark').at(-1)?.startTime ?? -1;
  if (timeOf('rankboard:first-chart') < timeOf('rankboard:open')) performance.mark('rankboard:first-chart');
}
