import type { Artifact, Embedding } from '../sources/source';
import { FileContents } from './file-contents';
import { directoryOf } from './file-names';
import type { EventFile, Projector, Run } from './run';

export interface RunEmbedding {
  tag: string;
  /** 0 where its name has none. */
  step: number;
  hasStep: boolean;
  entry: Embedding;
  projector: Projector;
}

const PLUGIN_FOLDER = /(^|\/)plugins\/org_tensorflow_tensorboard_projector$/;
/** Writers pad a step to five characters, which tells it from the `:0` that ends a TensorFlow tensor's name. */
const WITH_STEP = /^(.*):(\d{5,15}|-\d{4,15})$/s;

/** The folder of the run that a config belongs to. */
export const runFolderOf = ({ path }: Pick<Artifact, 'path'>): string => directoryOf(path).replace(PLUGIN_FOLDER, '');

/** Of entries with one name the last counts, since a writer that appends has written over the files of the others. */
export function entriesOf({ embeddings = [] }: Artifact): Embedding[] {
  const byName = new Map(embeddings.map((entry) => [entry.name || (entry.tensor?.path ?? ''), entry]));
  return [...byName].map(([name, entry]) => ({ ...entry, name }));
}

export function partsOfName(name: string): Pick<RunEmbedding, 'tag' | 'step' | 'hasStep'> {
  const [, tag = name, step] = WITH_STEP.exec(name) ?? [];
  return { tag, step: Number(step ?? 0), hasStep: step !== undefined };
}

export function embeddingsOf({ projectors = [] }: Run): RunEmbedding[] {
  return projectors.flatMap((projector) =>
    entriesOf(projector.config).map((entry) => ({ ...partsOfName(entry.name), entry, projector })),
  );
}

/** In order of step. `nth` counts those at one step, as the folders of a resumed run can have. */
export function embeddingFramesOf(run: Run, tag: string): (RunEmbedding & { nth: number })[] {
  const own = embeddingsOf(run)
    .filter((each) => each.tag === tag)
    .sort((a, b) => a.step - b.step);
  let nth = 0;
  return own.map((each, at) => ({ ...each, nth: (nth = own[at - 1]?.step === each.step ? nth + 1 : 0) }));
}

/** A run is made of event files, so a folder that has embeddings and no log gets an empty one. */
export function standInsFor(configs: readonly Artifact[], files: readonly EventFile[]): EventFile[] {
  const withLogs = new Set(configs.length > 0 ? files.map(({ path }) => directoryOf(path)) : []);
  const without = [...new Set(configs.map(runFolderOf))].filter((folder) => !withLogs.has(folder));
  return without.map((folder) => ({ id: -1, path: folder ? `${folder}/-` : '-', contents: new FileContents() }));
}
