import { expect, it } from 'vitest';
import { withLogdir } from '../../src/cli/load';
import { reportOn } from '../../src/engine/findings/report';
import { corpusCases } from '../support/corpus';

const HEALTHY = corpusCases().filter(
  ({ name }) => /^(public\/|written\/|ranks\/healthy)/.test(name) && name !== 'written/melissa-torch',
);

/** Model-labelled, from their charts: all workers stand still for 51 minutes; every timer doubles for good. */
const REAL_FAULTS = { 'public/a3c-tf1-resumed-workers': ['stall'], 'public/ray-rllib': ['slowdown'] };

it.each(HEALTHY)('raises no false alarm in $name', async ({ name, dir }) => {
  const { findings } = await withLogdir(dir, {}, (engine) => reportOn(engine.dataset));
  expect(findings.map(({ kind }) => kind)).toEqual(REAL_FAULTS[name] ?? []);
});
