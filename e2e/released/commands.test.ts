/** `commands.json` holds what version 0.1.0 printed. Scripts depend on it, so it changes only where an answer was wrong. */
import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { rankboard } from '../support/cli';
import { fixture } from '../support/corpus';
import commands from './commands.json';

type Recorded = { status: number } & (
  | { json: object }
  | { lines: string[] }
  | { firstLines: string[]; sha256: string } // a long table
);

it.each(Object.entries<Recorded>(commands))('rankboard %s answers as released', async (command, recorded) => {
  const { status, stdout } = await rankboard(command.split(' '), { cwd: fixture('.') });
  const lines = stdout.split('\n');
  if ('json' in recorded) {
    // An object may gain fields, at any depth. A list keeps its length and its order.
    const json = JSON.parse(stdout);
    expect(json).toMatchObject(recorded.json);
    // Its keys are files, so one more is a changed answer and not a new field.
    if ('unreadBytes' in recorded.json) expect(json.unreadBytes).toEqual(recorded.json.unreadBytes);
  } else if ('lines' in recorded) {
    expect(lines).toEqual(recorded.lines);
  } else {
    expect(lines.slice(0, recorded.firstLines.length)).toEqual(recorded.firstLines);
    expect(createHash('sha256').update(stdout).digest('hex')).toBe(recorded.sha256);
  }
  expect(status).toBe(recorded.status);
});
