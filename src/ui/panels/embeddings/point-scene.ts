import { Color, Geometry, Mesh, type OGLRenderingContext, Program, Texture, type Transform } from 'ogl';
import { clamp } from '../../../analysis/series/scale';
import type { Size } from '../../hooks/use-size';
import type { SpriteSheet } from './sprite-sheet';

// Each point is one GL point: a dot, or its picture in a frame of its colour. Depth is cut into a band for each
// emphasis, so that what is marked is never hidden and nothing needs sorting.

const VERTEX_SHADER = `#version 300 es
in vec3 position;
in vec4 look;
uniform mat4 modelViewMatrix;
uniform mat4 projectionMatrix;
uniform float dotPixels;
uniform float picturePixels;
uniform float markedPixels;
uniform float eyeDistance;
uniform int columns;
uniform int cells;
flat out vec3 tint;
flat out float emphasis;
flat out float pixels;
flat out float fading;
flat out vec2 cell;
void main() {
  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  float nearness = clamp(eyeDistance / gl_Position.w, 0.6, 1.6);
  tint = look.rgb / 255.0;
  emphasis = look.a;
  bool isPicture = gl_VertexID < cells && emphasis > 0.0;
  cell = isPicture ? vec2(gl_VertexID % columns, gl_VertexID / columns) : vec2(-1.0);
  pixels = isPicture ? picturePixels : dotPixels;
  if (emphasis > 1.0) pixels = max(pixels, markedPixels) * (emphasis > 2.0 ? 1.6 : 1.0);
  gl_PointSize = pixels *= nearness;
  fading = emphasis == 0.0 ? 0.82 : emphasis == 1.0 ? clamp(1.2 * (1.0 - nearness), 0.0, 0.4) : 0.0;
  if (abs(gl_Position.z) < gl_Position.w) gl_Position.z = 0.24 * gl_Position.z + (0.75 - 0.5 * emphasis) * gl_Position.w;
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform sampler2D sheet;
uniform vec2 cellShare;
uniform vec2 cellPixels;
uniform vec3 background;
uniform vec3 ink;
uniform float framePixels;
flat in vec3 tint;
flat in float emphasis;
flat in float pixels;
flat in float fading;
flat in vec2 cell;
out vec4 pixel;
void main() {
  vec2 offset = (gl_PointCoord - 0.5) * pixels;
  vec2 reach = 0.5 * pixels * cellPixels / max(cellPixels.x, cellPixels.y);
  bool isPicture = cell.x >= 0.0;
  float inside = isPicture ? min(reach.x - abs(offset.x), reach.y - abs(offset.y)) : 0.5 * pixels - length(offset);
  if (inside <= 0.0) discard;
  vec3 color = tint;
  if (isPicture && inside > framePixels) {
    vec2 within = clamp(0.5 + 0.5 * offset / (reach - framePixels), 0.5 / cellPixels, 1.0 - 0.5 / cellPixels);
    vec4 seen = textureLod(sheet, (cell + within) * cellShare, 0.0);
    color = seen.rgb + (1.0 - seen.a) * background;
  }
  if (!isPicture && pixels > 3.0 * framePixels) color = mix(background, color, clamp(0.4 + inside / framePixels * 0.6, 0.0, 1.0));
  if (emphasis > 2.0 && inside < 1.3 * framePixels) color = ink;
  float alpha = isPicture || pixels < 3.0 ? 1.0 : min(1.0, 2.0 * inside);
  pixel = vec4(mix(color, background, fading) * alpha, alpha);
}`;

export interface PointSizes {
  /** In CSS pixels. */
  dot: number;
  /** 0 where the points are too crowded for pictures. */
  picture: number;
}

const MIN_PICTURE_PIXELS = 9;

/** Points grow with the room that each has, and so on zooming in. */
export function sizesOf(points: number, { width, height }: Size, zoom: number): PointSizes {
  const room = (Math.min(width, height) * zoom) / Math.sqrt(points);
  const picture = Math.min(44, 3.7 * Math.sqrt(room));
  return { dot: clamp(1.5 * Math.sqrt(room), 2, 9), picture: picture < MIN_PICTURE_PIXELS ? 0 : picture };
}

export function pointScene(gl: OGLRenderingContext, points: number, sheet: SpriteSheet | undefined): Transform {
  const geometry = new Geometry(gl, {
    position: { size: 3, data: new Float32Array(3 * points) },
    look: { size: 4, type: gl.UNSIGNED_BYTE, data: new Uint8Array(4 * points) },
  });
  const { image, cell = [1, 1], columns = 1 } = sheet ?? {};
  const texture = new Texture(gl, {
    image: image as TexImageSource as HTMLImageElement,
    generateMipmaps: false,
    flipY: false,
  });
  const fixed = {
    sheet: texture,
    columns,
    cellPixels: cell,
    cellShare: [cell[0] / (image?.width ?? 1), cell[1] / (image?.height ?? 1)],
  };
  const program = new Program(gl, {
    vertex: VERTEX_SHADER,
    fragment: FRAGMENT_SHADER,
    transparent: true,
    uniforms: uniformsOf(fixed),
  });
  // ogl takes this for WebGL's default, and so never sets it. Without it, a flat point's soft rim hides those after it.
  gl.depthFunc(gl.LEQUAL);
  return new Mesh(gl, { geometry, program, mode: gl.POINTS });
}

interface Drawn {
  positions: Float32Array;
  looks: Uint8Array;
  sizes: PointSizes;
  /** How many points have a picture. */
  cells: number;
  /** From the camera to the middle of the view, or 1 without perspective. */
  eyeDistance: number;
  background: string;
  ink: string;
}

export function updatePoints(scene: Transform, drawn: Drawn): void {
  const { geometry, program } = scene as Mesh;
  const { positions, looks, sizes, cells, eyeDistance, background, ink } = drawn;
  for (const [name, data] of Object.entries({ position: positions, look: looks })) {
    const attribute = geometry.attributes[name];
    if (attribute.data !== data) Object.assign(attribute, { data, needsUpdate: true });
  }
  Object.assign(
    program.uniforms,
    uniformsOf({
      dotPixels: devicePixelRatio * sizes.dot,
      picturePixels: devicePixelRatio * sizes.picture,
      markedPixels: devicePixelRatio * Math.min(2 * sizes.dot, 8),
      framePixels: devicePixelRatio * (cells > 0 && sizes.picture > 16 ? 2 : 1.5),
      cells: sizes.picture > 0 ? cells : 0,
      eyeDistance,
      background: new Color(background),
      ink: new Color(ink),
    }),
  );
}

const uniformsOf = (values: Record<string, unknown>): Program['uniforms'] =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }]));
