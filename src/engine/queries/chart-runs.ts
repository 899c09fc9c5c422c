import { cachingParser, type Formula, type Mention } from '../../analysis/formula/parse';
import { directoryOf, joinPath } from '../../model/file-names';
import { listAt } from '../../model/multimap';
import { hasScalar, type Run } from '../../model/run';
import { idAt, partsOfId } from '../../model/run-id';
import type { OwnAxis } from '../../model/twin-tags';
import type { ChartData } from '../../protocol/charts';
import type { Dataset } from '../dataset';
import type { Sliced } from '../slices';
import { pin, type Pinned } from '../storage/pin';

/** The runs of a chart, with every series pinned that it is made from. */
export interface ChartRuns extends Pinned {
  formulaOf(run: Run, text: string): Formula | undefined;
  /** The run that a mention in a run's formula is of, which need not be among the chart's. */
  runOf(run: Run, mention: Mention): Run | undefined;
  ownAxisOf(tag: string): OwnAxis | undefined;
}

export function* pinChart(
  dataset: Dataset,
  { runs: ids, series, x }: Pick<ChartData, 'runs' | 'series' | 'x'>,
  withTimes: boolean,
): Sliced<ChartRuns> {
  const parse = cachingParser();
  const formulaOf = (run: Run, text: string): Formula | undefined =>
    parse(text, (tag) => (text.includes(':') ? dataset.scalarTags.has(tag) : hasScalar(run, tag))).formula;
  const idOf = (run: Run, { run: name }: Mention): string | undefined =>
    name === undefined ? run.id : runNamed(dataset, run, name)?.id;
  const own = dataset.runsWith(ids);
  const plain = [
    ...(x.startsWith('tag:') ? [x.slice('tag:'.length)] : []),
    ...series.flatMap((spec) => ('tag' in spec ? [spec.tag, ...Object.values(spec.margin ?? {})] : [])),
  ];
  const mentioned = new Map<string | undefined, string[]>();
  for (const spec of series)
    for (const run of 'formula' in spec ? own : [])
      for (const mention of ('formula' in spec && formulaOf(run, spec.formula)?.mentions) || [])
        listAt(mentioned, idOf(run, mention)).push(mention.tag);
  const isOwn = new Set(ids);
  const others = dataset.runsWith([...mentioned.keys()].flatMap((id) => (id === undefined || isOwn.has(id) ? [] : id)));
  const pinned = yield* pin([...own, ...others], {
    kind: 'scalar',
    tagsOf: ({ id }) => [...new Set([...(isOwn.has(id) ? plain : []), ...(mentioned.get(id) ?? [])])],
    withTimes: withTimes || !['step', 'relative', 'index'].includes(x),
  });
  const byId = new Map<string | undefined, Run>(pinned.runs.map((run) => [run.id, run]));
  return {
    ...pinned,
    runs: pinned.runs.slice(0, own.length),
    formulaOf,
    runOf: (run, mention) => byId.get(idOf(run, mention)),
    ownAxisOf: (tag) => dataset.scalarTags.get(tag)?.ownAxis,
  };
}

/**
 * The run that `RUN:TAG` means. It is looked for below the formula's run, then in each folder above, and last by its
 * name as shown.
 */
function runNamed(dataset: Dataset, from: Run, name: string): Run | undefined {
  const { place = 0, path = '' } = partsOfId(from.id) ?? {};
  const folders = [path];
  while (folders[folders.length - 1] !== '') folders.push(directoryOf(folders[folders.length - 1]));
  const [near] = dataset.runsWith(folders.map((folder) => idAt(place, joinPath(folder, name))));
  return near ?? dataset.runs.find((run) => run.name === name);
}
