import * as v from 'valibot';
import { parseJson } from '../../../format/bytes';

// A log's config is written for three.js. Its camera, colour and wireframe are used, and its lights and shading are not.

/** A bad value is passed over, and the rest still holds. */
const lenient = <Output>(schema: v.GenericSchema<unknown, Output>): v.GenericSchema<unknown, Output | undefined> =>
  v.fallback(v.optional(schema), undefined);

const finite = v.pipe(v.number(), v.finite());
const triple = v.tuple([finite, finite, finite]);

const color = v.union([
  v.pipe(
    v.number(),
    v.integer(),
    v.minValue(0),
    v.maxValue(0xffffff),
    v.transform((rgb) => `#${rgb.toString(16).padStart(6, '0')}`),
  ),
  v.pipe(v.string(), v.regex(/^#[0-9a-f]{6}$/i)),
]);

const configSchema = v.object({
  camera: lenient(
    v.object({ fov: lenient(v.pipe(v.number(), v.minValue(1), v.maxValue(150))), position: lenient(triple) }),
  ),
  material: lenient(v.object({ color: lenient(color), wireframe: lenient(v.boolean()) })),
});

type MeshConfig = Partial<v.InferOutput<typeof configSchema>>;

export const parseMeshConfig = (json: string): MeshConfig => v.parse(lenient(configSchema), parseJson(json)) ?? {};
