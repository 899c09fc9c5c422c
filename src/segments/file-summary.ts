import * as v from 'valibot';
import { GRAPH_SOURCES } from '../format/decode/summary';
import { PROBLEM_KINDS } from '../format/records/problems';
import { anyNumber, wholeNumber } from './encoding';
import { PLACE, STAMP_FIELDS } from './item-block';
import type { StoredPiece } from './pieces';

// All that is known of one event file without its points: enough to build the catalog, to tell whether the file is
// still the same, and to read on from where it ended.

export const MAX_SAMPLE_BYTES = 2 ** 20;

const text = v.string();
const byteList = v.array(v.pipe(wholeNumber, v.maxValue(255)));
const problems = v.array(
  v.object({ kind: v.picklist(PROBLEM_KINDS), byteOffset: wholeNumber, unreadBytes: wholeNumber }),
);

const layoutChart = v.variant('kind', [
  v.object({ kind: v.literal('multiline'), title: text, patterns: v.array(text) }),
  v.object({
    kind: v.literal('margin'),
    title: text,
    series: v.array(v.object({ value: text, lower: text, upper: text })),
  }),
]);

const settingValues = v.array(v.tuple([text, v.union([text, v.boolean(), anyNumber])]));

const hparamsRecord = v.variant('type', [
  v.object({ type: v.literal('experiment'), metrics: v.array(v.object({ group: text, tag: text })) }),
  v.object({
    type: v.literal('start'),
    values: settingValues,
    groupName: text,
  }),
  v.object({ type: v.literal('end'), status: v.picklist(['unknown', 'success', 'failure', 'running']) }),
]);

const contents = v.object({
  /** Random. It stays while the file grows, and is new when the file is read again from its start. */
  token: text,
  records: wholeNumber,
  fastPoints: wholeNumber,
  firstWallTime: anyNumber,
  lastWallTime: anyNumber,
  plugins: v.array(v.tuple([text, text])),
  descriptions: v.array(v.tuple([text, text])),
  present: v.array(text),
  /** Absent from older summaries, which also lack graphs and meshes. See `isOutdated`. */
  presentBytes: v.optional(v.array(wholeNumber)),
  graphs: v.optional(
    v.array(
      v.object({
        ...STAMP_FIELDS,
        tag: text,
        kind: v.literal('graph'),
        source: v.picklist(GRAPH_SOURCES),
        checksum: v.number(),
        files: v.pipe(v.array(PLACE), v.length(1)),
      }),
    ),
    [],
  ),
  markers: v.array(v.object({ step: anyNumber, wallTime: anyNumber, byteOffset: wholeNumber })),
  settingTexts: v.optional(
    v.array(
      v.object({ tag: text, step: anyNumber, byteOffset: wholeNumber, isLine: v.boolean(), values: settingValues }),
    ),
    [],
  ),
  /** The layout and the hyperparameters, which belong to no series. */
  items: v.array(
    v.variant('kind', [
      v.object({
        ...STAMP_FIELDS,
        tag: text,
        kind: v.literal('layout'),
        categories: v.array(v.object({ title: text, closed: v.boolean(), charts: v.array(layoutChart) })),
      }),
      v.object({ ...STAMP_FIELDS, tag: text, kind: v.literal('hparams'), record: hparamsRecord }),
    ]),
  ),
});

export const fileSummarySchema = v.object({
  path: text,
  /** What the listing said of the file before it was read. */
  listed: v.object({
    size: v.optional(wholeNumber),
    modifiedMs: v.optional(v.number()),
    changedMs: v.optional(v.number()),
    version: v.optional(text),
    identity: v.optional(text),
  }),
  /** How much of the file as stored was read, and how much that gave. They differ for a gzipped one. */
  storedBytes: wholeNumber,
  bytesRead: wholeNumber,
  /**
   * Checksums of a few ranges of the file, which show whether it was replaced. The first range is the end of what was
   * read.
   */
  samples: v.array(v.object({ start: wholeNumber, length: wholeNumber, checksum: wholeNumber })),
  resume: v.object({
    byteOffset: wholeNumber,
    held: byteList,
    overlap: byteList,
    gap: v.optional(v.object({ kind: v.picklist([...PROBLEM_KINDS, 'seek']), byteOffset: wholeNumber })),
  }),
  problems,
  trailing: problems,
  contents,
});

export type ContentsSummary = v.InferOutput<typeof contents>;

/**
 * Whether an older release wrote it and passed over some data, such as a graph, that reading the file would now keep.
 */
export const isOutdated = ({ contents: { present, presentBytes } }: FileSummary): boolean =>
  present.length > 0 && presentBytes === undefined;

export interface FileSummary extends v.InferOutput<typeof fileSummarySchema> {
  /** Series by series, as they first came in the file. */
  pieces: StoredPiece[];
}
