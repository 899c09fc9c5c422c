/** A mistake or a circumstance that the user can mend. It is printed without a stack, and the exit status is 2. */
export class UserError extends Error {}

export function warn(message: string): void {
  process.stderr.write(`rankboard: ${printable(message)}\n`);
}

/** Tags and paths come from logs, and must not be able to drive the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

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
