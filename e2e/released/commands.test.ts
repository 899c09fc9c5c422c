/** `commands.json` holds what version 0.1.0 printed, and never changes. Scripts depend on these answers. */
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

const EVERY_KIND = 'inspect written/torch-every-kind';
const LATEST = 'export written/resumed --latest';

/** The only answers that differ from the record, each because the recorded one is false today. */
const CORRECTED: Record<string, Recorded> = {
  // Meshes and graphs are drawn.
  [EVERY_KIND]: {
    ...commands[EVERY_KIND],
    lines: commands[EVERY_KIND].lines.toSpliced(
      commands[EVERY_KIND].lines.indexOf('Present, but not drawn: mesh, graph, graph_run_metadata') - 1,
      2,
      'shape                mesh       1     1       0',
      '',
      'A graph of 9 nodes and 8 edges (graph_def) in .',
      '',
      'Present, but not drawn: graph_run_metadata (28 bytes)',
    ),
  },
  // The recorded table has ten points that `purge_step` took back.
  [LATEST]: { ...commands[LATEST], sha256: 'e2e34f2b9753d7f74b67551715997882087acaab39cf7b61e331a4f022c9f768' },
};

it.each(Object.entries<Recorded>({ ...commands, ...CORRECTED }))(
  'rankboard %s answers as released',
  async (command, recorded) => {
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
  },
);
