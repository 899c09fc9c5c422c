const REDRAW_MS = 100;
const CLEAR_LINE = '\r\x1b[K';

/** A line on standard error that rewrites itself, on a terminal only. Returns the function that removes it. */
export function showProgress(describe: () => string): () => void {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return () => {};
  const timer = setInterval(() => process.stderr.write(CLEAR_LINE + describe()), REDRAW_MS);
  return () => {
    clearInterval(timer);
    process.stderr.write(CLEAR_LINE);
  };
}
