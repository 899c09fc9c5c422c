/** A mistake or a circumstance that the user can mend. It is printed without a stack, and the exit status is 2. */
export class UserError extends Error {}

export function warn(message: string): void {
  process.stderr.write(`rankboard: ${printable(message)}\n`);
}

/** Tags and paths come from logs, and must not be able to drive the terminal. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, '0')}`);
}
