import type { ScalarRows } from '../columns/scalar-rows';
import { NO_TEMPLATE, TEMPLATE, ValueTemplates } from './value-templates';

// Reads scalars without protobufjs. This is the hottest loop of a load, so it is written out in one method. It accepts
// only an event of this form, each of whose values matches a template (see `value-templates.ts`):
//
//   09 wall time   [10 step]   2a length   0a length value   0a length value ...

const WALL_TIME_KEY = 0x09;
const STEP_KEY = 0x10;
const SUMMARY_KEY = 0x2a;
const VALUE_KEY = 0x0a;
/** A step of up to 7 varint bytes is exact as a sum of doubles; longer and negative ones go to protobufjs. */
const MAX_STEP_SCALE = 128 ** 6;

/** Reads events that hold nothing but scalars of a known shape, with no allocation. */
export class ScalarFastPath {
  readonly templates = new ValueTemplates();
  private previous: number = NO_TEMPLATE;

  constructor(private readonly rows: ScalarRows) {}

  /** Adds the event's points to the rows; or adds nothing and returns false, leaving the event to protobufjs. */
  read(bytes: Uint8Array, view: DataView, start: number, end: number): boolean {
    if (end - start < 12 || bytes[start] !== WALL_TIME_KEY) return false;
    const wallTime = view.getFloat64(start + 1, true);
    let at = start + 9;
    let step = 0;
    if (bytes[at] === STEP_KEY) {
      let byte = bytes[++at];
      step = byte & 0x7f;
      for (let scale = 128; byte >= 0x80; scale *= 128) {
        if (scale > MAX_STEP_SCALE || at >= end) return false;
        byte = bytes[++at];
        step += (byte & 0x7f) * scale;
      }
      at++;
    }
    if (at + 2 >= end || bytes[at++] !== SUMMARY_KEY) return false;
    let length = bytes[at++];
    if (length >= 0x80) {
      length = (length & 0x7f) | ((bytes[at] & 0x7f) << 7);
      if (bytes[at++] >= 0x80) {
        if (bytes[at] >= 0x80) return false;
        length |= bytes[at++] << 14;
      }
    }
    if (at + length !== end || length === 0) return false;

    const { rows, templates } = this;
    const pool = templates.pool;
    const rowsBefore = rows.count;
    while (at + 2 < end && bytes[at] === VALUE_KEY) {
      length = bytes[at + 1];
      at += 2;
      if (length >= 0x80) length = bytes[at] < 0x80 ? (length & 0x7f) | (bytes[at++] << 7) : 0;
      if (length === 0 || at + length > end) break;
      // Writers log their tags in a cycle, so the value that followed last time is nearly always right.
      let template = pool[this.previous + TEMPLATE.follower];
      if (!templates.matches(template, view, at, length)) {
        template = templates.find(bytes, view, at, length);
        if (template === NO_TEMPLATE) break;
        pool[this.previous + TEMPLATE.follower] = template;
      }
      this.previous = template;
      const numberAt = at + pool[template + TEMPLATE.numberAt];
      const value = pool[template + TEMPLATE.isDouble]
        ? view.getFloat64(numberAt, true)
        : view.getFloat32(numberAt, true);
      rows.add(pool[template + TEMPLATE.column], step, wallTime, value);
      at += length;
      if (at === end) return true;
    }
    rows.count = rowsBefore;
    return false;
  }
}
