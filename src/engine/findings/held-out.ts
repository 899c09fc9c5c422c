import type { Run } from '../../model/run';

const HELD_OUT_FOLDER = /(?<=^|\/)(?:val|valid|validation|eval|test|dev)$/i;

/** Finds the training run of each validation run, by the latter's id: `train` beside it, or else the folder above. */
export function trainingRunsOf(runs: readonly Run[]): Map<string, Run> {
  const heldOut = runs.filter(({ name }) => HELD_OUT_FOLDER.test(name));
  const byName = new Map(heldOut.length > 0 ? runs.map((run) => [run.name, run]) : []);
  return new Map(
    heldOut.flatMap(({ id, name, logdir }) => {
      const above = name.replace(HELD_OUT_FOLDER, '');
      const names = [`${above}train`, `${above}training`, above.slice(0, -1) || logdir];
      const training = names.map((each) => byName.get(each)).find((run) => run && run.id !== id);
      return training ? [[id, training] as const] : [];
    }),
  );
}
