import { Color, Geometry, Mesh, type OGLRenderingContext, Program, type Transform } from 'ogl';
import type { MeshGeometry } from '../../../format/decode/mesh-geometry';
import type { MeshLook } from '../../../store/view/view';
import type { Sphere } from '../../space/orbit';

const VERTEX_SHADER = `#version 300 es
in vec3 position;
in vec3 color;
uniform mat4 modelViewMatrix;
uniform mat4 projectionMatrix;
uniform vec3 plainColor;
uniform bool isColored;
uniform float pointPixels;
out vec3 seenAt;
out vec3 tint;
void main() {
  vec4 seen = modelViewMatrix * vec4(position, 1.0);
  seenAt = seen.xyz;
  tint = isColored ? color : plainColor;
  gl_Position = projectionMatrix * seen;
  gl_PointSize = pointPixels;
}`;

/** A log has no normals, so a face's comes from how its place changes from pixel to pixel. Both sides are lit. */
const SURFACE = `
  vec3 normal = normalize(cross(normalize(dFdx(seenAt)), normalize(dFdy(seenAt))));
  float light = 0.45 + 0.6 * abs(dot(normal, normalize(vec3(-0.3, 0.5, 1.0))));
  vec3 lit = light * mix(tint, GREY, 0.12);`;

/** A grey rim tells a point from those behind it, and a black or white one from the page. */
const POINT = `
  float fromCenter = length(2.0 * gl_PointCoord - 1.0);
  if (fromCenter > 1.0) discard;
  vec3 lit = mix(tint, GREY, 0.6 * fromCenter * fromCenter);`;

const fragmentShader = (lighting: string): string => `#version 300 es
precision highp float;
in vec3 seenAt;
in vec3 tint;
out vec4 pixel;
const vec3 GREY = vec3(0.5);
void main() {${lighting}
  pixel = vec4(lit, 1.0);
}`;

const LIGHTING: Record<MeshLook, string> = {
  surface: SURFACE,
  wireframe: 'vec3 lit = mix(tint, GREY, 0.2);',
  points: POINT,
};

/** `plainColor` serves a mesh that has no colours. One without faces is points, whatever the look. */
export function meshScene(
  gl: OGLRenderingContext,
  mesh: MeshGeometry,
  wanted: MeshLook,
  plainColor: string,
): Transform {
  const { positions, faces, colors } = mesh;
  const look = faces ? wanted : 'points';
  const geometry = new Geometry(gl, {
    position: { size: 3, data: positions },
    color: { size: 3, type: gl.UNSIGNED_BYTE, normalized: true, data: colors ?? new Uint8Array(positions.length) },
    ...(faces && look !== 'points' && { index: { data: look === 'surface' ? faces : sidesOf(faces) } }),
  });
  const pointPixels = devicePixelRatio * Math.min(7, Math.max(2, 25 / (positions.length / 3) ** 0.25));
  const program = new Program(gl, {
    vertex: VERTEX_SHADER,
    fragment: fragmentShader(LIGHTING[look]),
    cullFace: false,
    uniforms: {
      plainColor: { value: new Color(plainColor) },
      isColored: { value: colors !== undefined },
      pointPixels: { value: pointPixels },
    },
  });
  return new Mesh(gl, {
    geometry,
    program,
    mode: { surface: gl.TRIANGLES, wireframe: gl.LINES, points: gl.POINTS }[look],
  });
}

/** Each face's three sides, as pairs of indices. */
function sidesOf(faces: Uint32Array): Uint32Array {
  return new Uint32Array(2 * faces.length).map(
    (_, at) => faces[3 * Math.floor(at / 6) + (Math.ceil((at % 6) / 2) % 3)],
  );
}

/** Around all of the meshes. A lone point has no size, and gets some. */
export function sphereAround(meshes: readonly MeshGeometry[]): Sphere {
  const boxes = meshes.flatMap(({ bounds }) => bounds ?? []);
  const ends = [0, 1, 2].map((axis) => [
    Math.min(...boxes.map(({ min }) => min[axis])),
    Math.max(...boxes.map(({ max }) => max[axis])),
  ]);
  const [x, y, z] = ends.map(([low, high]) => (low + high) / 2 || 0);
  const radius = boxes.length > 0 ? Math.hypot(...ends.map(([low, high]) => high - low)) / 2 : 0;
  return { center: [x, y, z], radius: radius || 1 };
}
