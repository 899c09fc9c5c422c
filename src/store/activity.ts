let unfinished = 0;

/** Something on screen does not show its data yet. Returns the function to call once it does. */
export function beginWork(): () => void {
  unfinished++;
  return () => void unfinished--;
}

/** Calls back once nothing on screen is unfinished, through a whole frame. Returns the function that gives up. */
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

export function markFirstChart(): void {
  const timeOf = (name: string): number => performance.getEntriesByName(name, 'mark').at(-1)?.startTime ?? -1;
  if (timeOf('rankboard:first-chart') < timeOf('rankboard:open')) performance.mark('rankboard:first-chart');
}
