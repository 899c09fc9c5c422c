import type { Catalog, RunEntry } from './catalog';
import { groupBy } from './multimap';

/** Everything that one training wrote, over all its ranks and restarts. */
export interface JobEntry {
  /** Of its first run, or of that run's group. */
  id: string;
  /** With `*` for what differs between its folders. */
  name: string;
  /** Run ids. Each stage resumes the one before it in a new folder, and has the runs that were written side by side. */
  stages: string[][];
}

/** Keras, fairseq and many scripts write `train` and `validation` into folders of their own, which are one job. */
const ROLE = /(^|\/|(?<=^\d+:))(train(ing|_inner)?|val(id|idation)?|eval(uation)?|test|dev|metrics)$/i;

/** The jobs, in the order of their runs. Every run is in exactly one. */
export function jobsIn({ runs, resumes }: Pick<Catalog, 'runs' | 'resumes'>): JobEntry[] {
  const keyOf = ({ id, group }: RunEntry): string => (group ? `group ${group.id}` : id.replace(ROLE, ''));
  const stages = [...groupBy(runs, keyOf).values()];
  const stageOf = new Map(stages.flatMap((stage) => stage.map(({ id }) => [id, stage])));
  const [next, isLater] = [new Map<RunEntry[], RunEntry[]>(), new Set<RunEntry[]>()];
  const leadsTo = (from: RunEntry[] | undefined, to: RunEntry[]): boolean =>
    from !== undefined && (from === to || leadsTo(next.get(from), to));
  for (const chain of resumes) {
    chain.forEach((id, at) => {
      const [before, after] = [stageOf.get(chain[at - 1]), stageOf.get(id)];
      if (!before || !after || next.has(before) || isLater.has(after) || leadsTo(after, before)) return;
      next.set(before, after);
      isLater.add(after);
    });
  }
  const nameOf = ([run, other]: RunEntry[]): string =>
    run.group?.name ?? (other ? run.name.replace(ROLE, '') || run.logdir : run.name);
  return stages
    .filter((stage) => !isLater.has(stage))
    .map((first) => {
      const own = [first];
      for (let stage = next.get(first); stage; stage = next.get(stage)) own.push(stage);
      const id = first[0].group?.id ?? first[0].id;
      return { id, name: starred(own.map(nameOf)), stages: own.map((stage) => stage.map((run) => run.id)) };
    });
}

/** `version_0` and `version_12` give `version_*`. */
function starred(names: readonly string[]): string {
  const words = names.map((name) => name.split(/(?<=[/_.-])|(?=[/_.-])/));
  const [first] = words;
  const least = Math.min(...words.map(({ length }) => length));
  let [head, tail] = [0, 0];
  while (head < least && words.every((own) => own[head] === first[head])) head++;
  if (words.every(({ length }) => length === head)) return names[0];
  while (head + tail < least && words.every((own) => own.at(-1 - tail) === first.at(-1 - tail))) tail++;
  return `${first.slice(0, head).join('')}*${first.slice(first.length - tail).join('')}`;
}
