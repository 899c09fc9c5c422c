import type { LayoutCategory, TagKind } from '../format/decode/summary';
import type { Artifact } from '../sources/source';
import type { Job } from './build-runs';
import { hostOfFile } from './file-names';
import type { DroppedHparam, Hparam } from './hparams';
import type { Run } from './run';
import { partsOfId } from './run-id';
import type { OwnAxis } from './twin-tags';

export interface RunEntry {
  id: string;
  name: string;
  logdir: string;
  rank?: number;
  group?: Run['group'];
  /** Set when none of its files is there any more. What was read of them is kept. */
  isGone?: boolean;
  needsFolder?: Run['needsFolder'];
  stages?: Run['stages'];
  host: string;
  hparams: Hparam[];
  droppedHparams?: DroppedHparam[];
  /** Names its file of settings, and says why that gave none. */
  settingsProblem?: string;
  /** The scalar tags that were declared along with the hyperparameters. */
  metrics: string[];
}

export interface TagEntry {
  name: string;
  kind: TagKind;
  /** Indexes `Catalog.runSets`. */
  runSet: number;
  /** Markdown from the log. */
  description?: string;
  /** Set on the `main/key` tags that one `add_scalars` call wrote, which share a chart. */
  mainTag?: string;
  /** Set on images: the width of the first over its height, if it stands alone in its step. */
  aspect?: number;
  /** Set on a scalar whose steps count something else, such as samples. */
  ownAxis?: OwnAxis;
  /** Set on a scalar of which each run has only one value, however often. */
  isConstant?: boolean;
  /** Set on a constant or a counter, whose chart goes last. */
  isMinor?: boolean;
  /** Set on a scalar that has a single point, in a single run. */
  isLone?: boolean;
  /** Set on a key metric: the place of its chart among theirs. Tags with the same place share it. */
  keyPlace?: number;
}

export interface ArtifactEntry extends Pick<Artifact, 'path' | 'role' | 'embeddings' | 'checkpoint' | 'problem'> {
  /** Its logdir's place and its path, as a run's id has them. */
  id: string;
  logdir: string;
  /** 0 if it is not known. */
  bytes: number;
  /** Changes when the file does. */
  stamp: string;
}

/** What is open, without any points: all that the page's thread knows. */
export interface Catalog {
  /** In natural order, as are the tags. */
  runs: RunEntry[];
  groups: Job[];
  /**
   * The runs that resume one another in new folders, as chains of ids, the earliest first. `jobsIn` makes jobs of them.
   */
  resumes: string[][];
  tags: TagEntry[];
  /** The indices of the runs that have a tag. Most tags share one list. */
  runSets: number[][];
  layout: LayoutCategory[];
  /** Whether the tags name ranks, so that the user can be offered to split by them. */
  tagsHoldRanks: boolean;
  /** The artifacts that a panel can draw. */
  artifacts: ArtifactEntry[];
}

/** A run's name without its logdir's, so that a pattern goes on matching when a second logdir opens. */
export function ownNameOf({ id, name, logdir }: RunEntry): string {
  const hasPrefix = name.startsWith(`${logdir}/`) && !partsOfId(id)?.path.startsWith(name);
  return hasPrefix ? name.slice(logdir.length + 1) : name;
}

/** The runs that a joined run was made of, or else the run itself. Exports and commands name these. */
export const stagesOf = (run: Pick<Run, 'id' | 'name' | 'stages'>): NonNullable<Run['stages']> => run.stages ?? [run];

export const EMPTY_CATALOG: Catalog = {
  runs: [],
  groups: [],
  resumes: [],
  tags: [],
  runSets: [],
  layout: [],
  tagsHoldRanks: false,
  artifacts: [],
};

/** The tags whose steps are not the job's steps, but count samples or the like. */
export function offStepsIn(tags: readonly TagEntry[]): Set<string> {
  return new Set(tags.filter(({ ownAxis }) => ownAxis).map(({ name }) => name));
}

export function hostOf({ parts }: Run): string {
  return hostOfFile((parts.findLast(({ mainTag }) => mainTag === undefined) ?? parts[0]).file.path);
}
