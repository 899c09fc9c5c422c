import { Decoder, Encoder, Tag } from 'cbor-x/index-no-eval';
import * as v from 'valibot';
import type { QueryName, ReplyOf } from './requests';

// Over HTTP a request is JSON and a reply is CBOR, which keeps typed arrays and NaN.

export const REPLY_TYPE = 'application/vnd.rankboard+cbor';
export const VERSION_HEADER = 'Rankboard-Protocol';
/** A proxy may rewrite `Host`, so the page names its own origin. No other site can send this header unasked. */
export const ORIGIN_HEADER = 'Rankboard-Origin';

/** From the range that CBOR leaves to applications. */
const PLANES_TAG = 0x52420001;
const MIN_PLANED_LENGTH = 64;
/** Vertices are pairs, so a plane takes one byte of every other number. */
const STRIDE_BYTES = 16;

const OPTIONS = { useRecords: false, mapsAsObjects: true };

export function encodeReply(reply: unknown): Uint8Array {
  const toPlanes = (value: object): unknown =>
    value instanceof Float64Array && value.length >= MIN_PLANED_LENGTH
      ? new Tag(transposed(new Uint8Array(value.buffer, value.byteOffset, value.byteLength), true), PLANES_TAG)
      : value;
  return new Encoder(OPTIONS).encode(mapLeaves(reply, toPlanes));
}

const list = v.array(v.looseObject({}));
const eventually = (result: v.GenericSchema): v.GenericSchema =>
  v.union([v.object({ result }), v.object({ progress: v.looseObject({ share: v.number() }) })]);
const reading = v.object({ progress: v.looseObject({ files: v.number() }) });

/** Enough of each reply to tell it from another's, or from what a proxy sent in its place. */
const REPLIES: Record<QueryName, v.GenericSchema> = {
  changes: v.looseObject({
    epoch: v.string(),
    cursor: v.looseObject({ revision: v.number() }),
    logdirs: list,
    witnesses: list,
  }),
  ping: v.object({ epoch: v.string() }),
  chart: v.looseObject({
    key: v.string(),
    vertices: v.instance(Float64Array),
    lines: list,
    areas: list,
    marks: list,
    heatmaps: list,
  }),
  probe: v.nullable(v.looseObject({ x: v.unknown(), readings: list })),
  lineStatistics: list,
  runSummaries: list,
  histograms: v.looseObject({ runs: list }),
  frames: list,
  items: v.array(list),
  texts: list,
  meshOutlines: list,
  mesh: v.looseObject({ positions: v.instance(Float32Array) }),
  embeddingOutlines: list,
  embeddingLayout: eventually(v.looseObject({ positions: v.instance(Float32Array) })),
  embeddingLabels: eventually(v.looseObject({ each: list })),
  embeddingSearch: eventually(v.instance(Uint32Array)),
  embeddingPoint: eventually(v.looseObject({ neighbours: list })),
  embeddingSprite: v.nullable(v.looseObject({ bytes: v.instance(Uint8Array) })),
  graphs: list,
  graphPicture: v.looseObject({ boxes: list, edges: list, labels: list }),
  graphSearch: v.looseObject({ shown: list }),
  graphDetails: v.nullable(v.looseObject({ attributes: list })),
  profile: v.union([reading, v.object({ value: v.looseObject({ cycles: list, problems: list }) })]),
  profileTable: v.union([reading, v.object({ value: list })]),
  profileLane: v.looseObject({ rows: list, names: v.array(v.string()) }),
  profileAgrees: v.nullable(v.looseObject({ sentence: v.string() })),
  fileRows: list,
  reload: v.null(),
  forgetGone: v.null(),
};

/** Throws for bytes that are not a reply to that query. */
export function decodeReply<Name extends QueryName>(name: Name, bytes: Uint8Array): ReplyOf<Name> {
  const fromPlanes = (value: object): unknown =>
    value instanceof Tag && value.tag === PLANES_TAG ? new Float64Array(transposed(value.value, false).buffer) : value;
  const reply = mapLeaves(new Decoder(OPTIONS).decode(bytes), fromPlanes);
  v.assert(REPLIES[name], reply);
  return reply as ReplyOf<Name>;
}

/** Copies arrays and plain objects, and passes every other object through `change`. */
function mapLeaves(value: unknown, change: (leaf: object) => unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((each) => mapLeaves(each, change));
  if (Object.getPrototypeOf(value) !== Object.prototype) return change(value);
  const copy: Record<string, unknown> = {};
  for (const [key, each] of Object.entries(value)) if (each !== undefined) copy[key] = mapLeaves(each, change);
  return copy;
}

/** Neighbouring numbers share their high bytes, and logged ones end in zeros. With like bytes together, gzip sees that. */
function transposed(bytes: Uint8Array, isToPlanes: boolean): Uint8Array {
  const result = new Uint8Array(bytes.length);
  let planed = 0;
  for (let plane = 0; plane < STRIDE_BYTES; plane++) {
    if (isToPlanes) for (let at = plane; at < bytes.length; at += STRIDE_BYTES) result[planed++] = bytes[at];
    else for (let at = plane; at < bytes.length; at += STRIDE_BYTES) result[at] = bytes[planed++];
  }
  return result;
}
