import { expect, it } from 'vitest';
import { withLogdir } from '../../src/cli/load';
import { findOnce } from '../../src/engine/findings/search';
import { corpusCases } from '../support/corpus';

const HEALTHY = corpusCases().filter(
  ({ name }) => /^(public\/|written\/|ranks\/healthy)/.test(name) && name !== 'written/melissa-torch',
);

it.each(HEALTHY)('raises no false alarm in $name', async ({ dir }) => {
  const findings = await withLogdir(dir, {}, (engine) => findOnce(engine.dataset));
  expect(findings).toEqual([]);
});
