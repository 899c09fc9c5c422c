import { expect, it } from 'vitest';
import { withLogdir } from '../../src/cli/load';
import { reportOn } from '../../src/engine/findings/report';
import { corpusCases } from '../support/corpus';

const HEALTHY = corpusCases().filter(
  ({ name }) => /^(public\/|written\/|ranks\/healthy)/.test(name) && name !== 'written/melissa-torch',
);

it.each(HEALTHY)('raises no false alarm in $name', async ({ name, dir }) => {
  const { findings } = await withLogdir(dir, {}, (engine) => reportOn(engine.dataset));
  // There, every worker stands still for the same 51 minutes.
  expect(findings).toMatchObject(name === 'public/a3c-tf1-resumed-workers' ? [{ kind: 'stall' }] : []);
});
