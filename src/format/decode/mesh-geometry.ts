import { LIMITS } from '../limits';
import { SummaryValue } from './proto';
import { readerOf } from './protobuf-runtime';
import type { MeshPart, MeshRole } from './summary';
import { copyNumbers } from './tensor';

type Triple = [x: number, y: number, z: number];

/** One sample of a mesh, fit to be drawn: every position is finite, and every face has three of them. */
export interface MeshGeometry {
  positions: Float32Array;
  /** Absent from a point cloud. */
  faces?: Uint32Array;
  /** Red, green and blue for each position. */
  colors?: Uint8Array;
  /** Absent if there are no positions. */
  bounds?: { min: Triple; max: Triple };
  /** What is left out, in sentences. */
  problems: string[];
}

const counted = (count: number): string => count.toLocaleString('en-US');

/** `encoded` has each part's summary value. */
export function geometryOf(parts: readonly MeshPart[], encoded: readonly Uint8Array[], sample: number): MeshGeometry {
  const problems: string[] = [];
  function rowsOf<Numbers extends Float32Array | Float64Array>(
    role: MeshRole,
    type: new (length: number) => Numbers,
  ): Numbers | undefined {
    const at = parts.findIndex((part) => part.role === role);
    const noun = role === 'colors' ? 'colours' : role;
    if (at < 0) return void (role === 'vertices' && problems.push('It has no vertices at this step.'));
    const { rows, samples } = parts[at];
    // One list of faces or colours serves a whole batch.
    const own = samples === 1 && role !== 'vertices' ? 0 : sample;
    if (own >= samples) return void problems.push(`It has ${noun} for only ${counted(samples)} of the samples.`);
    if (rows > LIMITS.meshRows)
      return void problems.push(
        `Its ${counted(rows)} ${noun} are past the limit of ${counted(LIMITS.meshRows)}. Log fewer.`,
      );
    const numbers = new type(3 * rows);
    return copyRows(encoded[at], own * numbers.length, numbers)
      ? numbers
      : void problems.push(`Its ${noun} are not numbers that fill their shape.`);
  }

  const written = rowsOf('vertices', Float32Array);
  if (!written) return { positions: new Float32Array(0), problems };
  const places = placesOfFinite(written);
  const positions = keptRows(written, places);
  const [count, lost] = [places.length, places.length - positions.length / 3];
  if (lost > 0) problems.push(`Left out, as not finite: ${counted(lost)} of ${counted(count)} vertices.`);
  const corners = rowsOf('faces', Float64Array);
  const faces = corners?.length ? soundFaces(corners, places, problems) : undefined;
  const tints = rowsOf('colors', Float32Array);
  const isColored = tints?.length === written.length;
  if (tints && !isColored)
    problems.push(
      `Its colours are not used: it has ${counted(tints.length / 3)}, and needs one for each of ${counted(count)} vertices.`,
    );
  const colors = isColored ? bytesOfColors(keptRows(tints, places)) : undefined;
  return { positions, faces: faces?.length ? faces : undefined, colors, bounds: boundsOf(positions), problems };
}

function copyRows(encoded: Uint8Array, first: number, target: Float32Array | Float64Array): boolean {
  try {
    return copyNumbers(SummaryValue.decode(readerOf(encoded)).tensor ?? {}, first, target);
  } catch {
    return false;
  }
}

/** For each vertex, its place among the finite ones, or -1. */
function placesOfFinite(positions: Float32Array): Int32Array {
  let kept = 0;
  return new Int32Array(positions.length / 3).map((_, row) =>
    Number.isFinite(positions[3 * row] + positions[3 * row + 1] + positions[3 * row + 2]) ? kept++ : -1,
  );
}

function keptRows(numbers: Float32Array, places: Int32Array): Float32Array {
  return places.includes(-1) ? numbers.filter((_, at) => places[Math.floor(at / 3)] >= 0) : numbers;
}

function soundFaces(corners: Float64Array, places: Int32Array, problems: string[]): Uint32Array {
  const faces = new Uint32Array(corners.length);
  let length = 0;
  for (let at = 0; at < corners.length; at += 3) {
    // A fraction, like an index out of range, finds no place.
    const [a, b, c] = [places[corners[at]], places[corners[at + 1]], places[corners[at + 2]]];
    if (!(a >= 0 && b >= 0 && c >= 0)) continue;
    faces[length++] = a;
    faces[length++] = b;
    faces[length++] = c;
  }
  if (length === corners.length) return faces;
  const share = `${counted((corners.length - length) / 3)} of ${counted(corners.length / 3)} faces`;
  problems.push(
    `Left out: ${share}, with an index that names no vertex. Indices go from 0 to ${counted(places.length - 1)}.`,
  );
  return faces.slice(0, length);
}

/** Colours go up to 255, but fractions of 1 are a common slip, which would otherwise be all black. */
function bytesOfColors(tints: Float32Array): Uint8Array {
  const scale = tints.every((tint) => tint <= 1) ? 255 : 1;
  return new Uint8Array(new Uint8ClampedArray(tints.map((tint) => tint * scale)).buffer);
}

function boundsOf(positions: Float32Array): MeshGeometry['bounds'] {
  const min: Triple = [Infinity, Infinity, Infinity];
  const max: Triple = [-Infinity, -Infinity, -Infinity];
  for (let at = 0; at < positions.length; at++) {
    min[at % 3] = Math.min(min[at % 3], positions[at]);
    max[at % 3] = Math.max(max[at % 3], positions[at]);
  }
  return positions.length > 0 ? { min, max } : undefined;
}
