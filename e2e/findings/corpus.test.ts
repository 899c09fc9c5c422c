import { expect, it } from 'vitest';
import { withLogdir } from '../../src/cli/load';
import { findInGroups } from '../../src/engine/findings/search';
import { groupRuns } from '../../src/model/grouping';
import { corpusCases } from '../support/corpus';

const HEALTHY = corpusCases().filter(
  ({ name }) => /^(public\/|written\/|ranks\/healthy)/.test(name) && name !== 'written/melissa-torch',
);

it.each(HEALTHY)('raises no false alarm in $name', async ({ dir }) => {
  const findings = await withLogdir(dir, {}, (engine) =>
    findInGroups(engine, groupRuns(engine.dataset.catalog, { by: 'ranks' })),
  );
  expect(findings).toEqual([]);
});
