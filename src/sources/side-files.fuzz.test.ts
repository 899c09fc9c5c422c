import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { bytesOf, textOf } from '../format/bytes';
import { anyDamage, damaged } from '../format/testing/damage';
import { madeOf } from '../format/testing/made-of';
import { placesFor } from './artifacts/projector-files';
import { readSnapshot } from './local/snapshot';
import { whyWithheld } from './log-content';
import { openBytes } from './open-bytes';
import { SettingsReader } from './settings-files';
import { type Location, SourceError } from './source';
import { eventBytes, NEVER } from './testing/logdirs';

const locate = (content: string | Uint8Array): Location => ({ kind: 'blob', blob: new Blob([content as BlobPart]) });
const anyDamages = fc.array(anyDamage, { maxLength: 3 });

it('makes plain values of any hparams.yaml, or says what is wrong with it', () => {
  const yaml = madeOf(
    ...['a: ', 'b:\n  ', '\n', '- ', '&x ', '*x', '<<: ', '? ', '[', ']', '{', '}', '"', '---\n', '.nan', '1e3', '~'],
    ...['!!python/tuple ', '!!set ', '!!binary ', '!!omap ', '%YAML 1.1\n---\n', '2026-01-02', '__proto__: '],
  );
  return fc.assert(
    fc.asyncProperty(yaml, async (text) => {
      const file = { path: 'hparams.yaml', location: locate(text) };
      const [{ values, problem = '' }] = await new SettingsReader(openBytes).readAll([file], NEVER);
      expect(problem).not.toMatch(/could not be read/);
      for (const [, value] of values)
        expect(typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value)).toBe(true);
    }),
  );
});

it('lets no projector’s config name a file that is hidden or outside the logdir', () => {
  fc.assert(
    fc.property(madeOf('/', '\\', '..', '../', '.', 'run', 'C:', '.ssh', 'a.tsv'), (given) => {
      for (const place of placesFor(given, 'job/run/projector_config.pbtxt'))
        expect(place).not.toMatch(/(^|\/)([./]|$)|\\/);
    }),
  );
});

it('judges any damaged log or trace by its content', () => {
  const sound = fc.constantFrom(eventBytes(3), bytesOf('{"traceEvents": []}'), Uint8Array.of(0x1f, 0x8b, 8, 0));
  return fc.assert(
    fc.asyncProperty(sound, anyDamages, fc.constantFrom(undefined, 'trace' as const), async (bytes, damages, role) => {
      const refusal = await whyWithheld(
        openBytes,
        { path: 'a', location: locate(damaged(bytes, damages)), role },
        NEVER,
      );
      expect(refusal?.kind ?? 'not-a-log').toBe('not-a-log');
    }),
  );
});

it('never takes a damaged snapshot’s data for whole', async () => {
  const sound = readFileSync(new URL('testing/formats/snapshot-v1.txt', import.meta.url));
  async function sizesIn(bytes: Uint8Array): Promise<number[] | undefined> {
    const blocks = Array.from(textOf(bytes).matchAll(/snapshot>(.*?)<\/script>/gs), ([, json]) => json);
    const snapshot = await readSnapshot(blocks).catch((error: unknown) => {
      if (!(error instanceof SourceError)) throw error;
    });
    return snapshot?.isWhole ? snapshot.logdirs.flatMap(({ files }) => files.map(({ file }) => file.size)) : undefined;
  }
  const total = (sizes: number[] | undefined): number | undefined => sizes?.reduce((a, b) => a + b, 0);
  const whole = total(await sizesIn(sound));
  expect(whole).toBeGreaterThan(0);
  await fc.assert(
    fc.asyncProperty(anyDamage, async (damage) => {
      expect(total(await sizesIn(damaged(sound, [damage]))) ?? whole).toBe(whole);
    }),
  );
});
