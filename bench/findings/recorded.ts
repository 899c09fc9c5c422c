import { readFileSync } from 'node:fs';
import { fixture } from '../../e2e/support/corpus';

const EXPECTED = {
  'slow-data': { kind: 'outlier', tolerance: 20 },
  nan: { kind: 'non-finite', tolerance: 0 },
  spike: { kind: 'spike', tolerance: 0 },
  drift: { kind: 'drift', tolerance: 10 },
  leak: { kind: 'drift', tolerance: 120 },
  'ends-early': { kind: 'ends-early', tolerance: 1 },
};

/** What was injected into each recorded job, and how far off the reported step may be. */
export const EXPECTED_FAULTS = readFileSync(fixture('ranks/truth.tsv'), 'utf8')
  .trim()
  .split('\n')
  .slice(1)
  .map((row) => row.split('\t'))
  .filter(([, fault]) => fault !== 'none')
  .map(([name, fault, rank, step]) => ({ name, ...EXPECTED[fault], rank: Number(rank), step: Number(step) }));
