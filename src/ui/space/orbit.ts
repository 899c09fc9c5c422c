import { Camera, Vec3 } from 'ogl';
import { clamp } from '../../analysis/series/scale';
import type { Orbit } from '../../store/view/view';
import type { Size } from '../hooks/use-size';

// An orbit is a camera as a link holds it: the sphere that fills the picture, and the two angles that it is seen from.
// Each gesture makes a new one, and `cameraOf` turns it into matrices for a picture of any size.

/** What a picture has to show. */
export type Sphere = Pick<Orbit, 'center' | 'radius'>;

export interface Lens {
  /** Across the picture's shorter side, in degrees. */
  fieldOfView?: number;
  /** Looks along the z axis without perspective, whatever the orbit's angles. */
  isFlat?: boolean;
}

const FIELD_OF_VIEW = 40;
/** Straight above, the camera would not know which way is up. */
const MAX_PITCH = Math.PI / 2 - 0.001;
/** Beyond this share of the whole, either way, 32-bit coordinates have nothing more to show. */
const MAX_ZOOM = 10_000;

/** All of the sphere, from a little above and aside, which shows depth best. */
export const orbitAround = (sphere: Sphere): Orbit => ({ ...sphere, yaw: 0.5, pitch: 0.4 });

/** All of the sphere, from the side on which `eye` lies. */
export function orbitFrom(eye: readonly number[], sphere: Sphere): Orbit {
  const [x, y, z] = sphere.center.map((middle, axis) => eye[axis] - middle);
  return turned({ ...sphere, yaw: 0, pitch: 0 }, Math.atan2(x, z), Math.atan2(y, Math.hypot(x, z)));
}

export function turned(orbit: Orbit, yaw: number, pitch: number): Orbit {
  return { ...orbit, yaw: (orbit.yaw + yaw) % (2 * Math.PI), pitch: clamp(orbit.pitch + pitch, -MAX_PITCH, MAX_PITCH) };
}

/** Moves the centre by so many radii, to the right and up as the camera sees it. */
export function panned(orbit: Orbit, lens: Lens, right: number, up: number): Orbit {
  const [toRight, toTop] = axesOf(orbit, lens);
  const [x, y, z] = orbit.center.map((at, axis) => at + orbit.radius * (right * toRight[axis] + up * toTop[axis]));
  return { ...orbit, center: [x, y, z] };
}

/** The point so many radii to the right of and above the centre stays where it is on the screen. */
export function zoomed(orbit: Orbit, lens: Lens, whole: Sphere, factor: number, right = 0, up = 0): Orbit {
  const radius = clamp(orbit.radius / factor, whole.radius / MAX_ZOOM, whole.radius * MAX_ZOOM);
  const share = 1 - radius / orbit.radius;
  return { ...panned(orbit, lens, share * right, share * up), radius };
}

/** The camera's right, its up, and the way from the centre to it. */
function axesOf(orbit: Orbit, { isFlat }: Lens): [Vec3, Vec3, Vec3] {
  const [yaw, pitch] = isFlat ? [0, 0] : [orbit.yaw, orbit.pitch];
  const back = new Vec3(Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch), Math.cos(yaw) * Math.cos(pitch));
  const right = new Vec3(Math.cos(yaw), 0, -Math.sin(yaw));
  return [right, new Vec3().cross(back, right), back];
}

/** The orbit's sphere just fits the picture, and nothing of `whole` is too near or too far. Needs no WebGL. */
export function cameraOf(orbit: Orbit, lens: Lens, whole: Sphere, { width, height }: Size): Camera {
  const halfAngle = ((lens.fieldOfView ?? FIELD_OF_VIEW) * Math.PI) / 360;
  const center = new Vec3(...orbit.center);
  const reach = whole.radius + center.distance(new Vec3(...whole.center));
  const distance = lens.isFlat ? 2 * reach : orbit.radius / Math.sin(halfAngle);
  const depths = { near: Math.max(distance / 100, distance - 1.1 * reach), far: distance + 1.1 * reach };
  const [across, down] = [width, height].map((side) => side / Math.min(width, height));
  // ogl's camera takes a context, and does not use it.
  const camera = new Camera(undefined as never);
  if (lens.isFlat) {
    const [right, top] = [across * orbit.radius, down * orbit.radius];
    camera.orthographic({ ...depths, left: -right, right, bottom: -top, top });
  } else {
    const fov = (Math.atan(down * Math.tan(halfAngle)) * 360) / Math.PI;
    camera.perspective({ ...depths, fov, aspect: width / height });
  }
  camera.position.copy(axesOf(orbit, lens)[2].scale(distance).add(center));
  camera.lookAt(center);
  camera.updateMatrixWorld();
  return camera;
}
