import type { SettingValues } from '../format/decode/settings';
import type { HparamValue } from '../format/decode/summary';
import type { FileContents } from './file-contents';
import { directoryOf } from './file-names';
import { groupBy } from './multimap';
import type { Run } from './run';

export interface Hparam {
  name: string;
  value: HparamValue;
  /** What earlier start records gave, if it was something else; empty if they only lacked the key. */
  earlier?: HparamValue[];
}

/**
 * Each run's hyperparameters. Where sources disagree, its hparams records win over its file of settings, and that over
 * its logged texts. A run without records also takes the `key=value` parts of its name, and what the nearest folder
 * above it logged: Keras writes a trial's values beside its `train` and `validation` runs.
 */
export function hparamsOfRuns(runs: readonly Run[]): Hparam[][] {
  const recorded = runs.map(loggedHparams);
  const logged = runs.map((run, at) => {
    const others = [...settingsInTexts(run), ...(run.settingsFile?.values ?? [])];
    if (others.length === 0) return recorded[at];
    return lastOfEach([...others.map(([name, value]) => ({ name, value })), ...(recorded[at] ?? [])]);
  });
  const dirs = runs.map(({ parts }) => directoryOf(parts[0].file.path));
  const trials = new Map(logged.flatMap((own, at) => (own ? [[`${runs[at].logdir}\n${dirs[at]}`, own]] : [])));
  const above = (logdir: string, dir: string): Hparam[] =>
    dir === '' ? [] : (trials.get(`${logdir}\n${directoryOf(dir)}`) ?? above(logdir, directoryOf(dir)));
  return runs.map(
    ({ name, logdir }, at) =>
      (recorded[at] && logged[at]) ??
      lastOfEach([...hparamsInPath(name), ...above(logdir, dirs[at]), ...(logged[at] ?? [])]),
  );
}

const lastOfEach = (hparams: Hparam[]): Hparam[] => [...new Map(hparams.map((each) => [each.name, each])).values()];

/** Megatron writes a text for each argument. Fewer lines than this at one step are more likely samples or notes. */
const MIN_ARGUMENTS = 10;

/**
 * The settings in a run's texts, the latest file's last. Single lines count only if a third are numbers or the like.
 */
function settingsInTexts({ parts }: Run): SettingValues {
  const inFile = ({ settingTexts }: FileContents): SettingValues => {
    const texts = [...settingTexts.values()].sort((a, b) => a.byteOffset - b.byteOffset);
    return [...groupBy(texts, ({ isLine, step }) => (isLine ? step : undefined))].flatMap(([step, own]) => {
      const values = own.flatMap((text) => text.values);
      const literals = values.filter(([, value]) => typeof value !== 'string' || value === 'None');
      return step === undefined || (values.length >= MIN_ARGUMENTS && 3 * literals.length >= values.length)
        ? values
        : [];
    });
  };
  return parts
    .flatMap(({ file: { contents } }) => (contents.settingTexts.size > 0 ? [contents] : []))
    .sort((a, b) => a.firstWallTime - b.firstWallTime)
    .flatMap(inFile);
}

function startsOf(run: Run): Map<string, HparamValue>[] {
  return run.parts
    .flatMap(({ file }) => file.contents.hparams)
    .sort((a, b) => a.wallTime - b.wallTime)
    .flatMap(({ record }) => (record.type === 'start' && record.values.length > 0 ? [new Map(record.values)] : []));
}

const valuesOf = (starts: Map<string, HparamValue>[], name: string): HparamValue[] => [
  ...new Set(starts.flatMap((start) => start.get(name) ?? [])),
];

/** The last start record counts. */
function loggedHparams(run: Run): Hparam[] | undefined {
  const starts = startsOf(run);
  const last = starts.pop();
  if (!last) return undefined;
  return [...last].map(([name, value]) =>
    starts.every((start) => Object.is(start.get(name), value))
      ? { name, value }
      : { name, value, earlier: valuesOf(starts, name).filter((old) => !Object.is(old, value)) },
  );
}

/** A key that earlier start records had, and the last has not. */
export interface DroppedHparam {
  name: string;
  earlier: HparamValue[];
}

export function droppedHparamsOf(run: Run): DroppedHparam[] {
  const starts = startsOf(run);
  const last = starts.pop();
  const names = new Set(starts.flatMap((start) => [...start.keys()].filter((name) => !last?.has(name))));
  return [...names].map((name) => ({ name, earlier: valuesOf(starts, name) }));
}

/** The metrics that the run declared with its hyperparameters, by the tags that the page shows. */
export function declaredMetricsOf(run: Run): string[] {
  const metrics = run.parts.flatMap(({ file, rawTags }) => {
    const declared = file.contents.hparamsRecords.flatMap((record) =>
      record.type === 'experiment' ? record.metrics : [],
    );
    return declared.map(({ tag }) => [...(rawTags ?? [])].find(([, raw]) => raw === tag)?.[0] ?? tag);
  });
  return [...new Set(metrics)];
}

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?/i;

/** `sweep/lr=0.1_batch_size=32` gives `lr` and `batch_size`. */
export function hparamsInPath(path: string): Hparam[] {
  const values = new Map<string, HparamValue>();
  for (const part of path.split(/[/,;\s]/)) {
    // In `lr=0.1_batch_size=32`, a value ends at its first underscore if another key follows.
    const [first, ...pieces] = part.split('=');
    let name = first;
    pieces.forEach((piece, index) => {
      const end = index < pieces.length - 1 && piece.includes('_') ? piece.indexOf('_') : piece.length;
      if (name) values.set(name, parseValue(piece.slice(0, end)));
      name = piece.slice(end + 1);
    });
  }
  return [...values].map(([name, value]) => ({ name, value }));
}

function parseValue(text: string): HparamValue {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  const number = NUMBER.exec(text)?.[0];
  // Ray Tune ends a trial's name with `_` and the date.
  const isWhole = number !== undefined && /^(_\d{4}-\d\d-\d\d.*)?$/.test(text.slice(number.length));
  return isWhole && Number.isFinite(Number(number)) ? Number(number) : text;
}
