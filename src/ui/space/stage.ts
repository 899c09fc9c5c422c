import { type Camera, Mesh, type OGLRenderingContext, Renderer, Texture, type Transform } from 'ogl';
import { create } from 'zustand';

// A browser gives a page about 16 WebGL contexts, and takes the oldest away after that. So the page has one, on a canvas
// that is never shown: each picture is drawn there, and copied to a plain canvas of its own.

/** Rises when the browser has taken the context away. All that was made with it must then be made again. */
export const useLosses = create<number>(() => 0);

/** A context that is lost this often is being lost to what is drawn, and another try would end the same way. */
const MAX_LOSSES = 5;

let shared: Renderer | null | undefined;

/** Null in a browser without WebGL 2. */
export function sharedRenderer(): Renderer | null {
  if (shared !== undefined) return shared;
  const canvas = document.createElement('canvas');
  const options = { alpha: true, antialias: true, premultipliedAlpha: true };
  if (useLosses.getState() >= MAX_LOSSES || !canvas.getContext('webgl2', options)) return (shared = null);
  canvas.addEventListener('webglcontextlost', () => {
    shared = undefined;
    useLosses.setState((losses) => losses + 1, true);
  });
  return (shared = new Renderer({ canvas, ...options }));
}

/** Makes what is to be drawn. Its shaders give colours that are multiplied by their alpha. */
export type BuildScene = (gl: OGLRenderingContext) => Transform;

export function paint(renderer: Renderer, scene: Transform, camera: Camera, target: HTMLCanvasElement): void {
  const { width, height } = target;
  if (renderer.width !== width || renderer.height !== height) renderer.setSize(width, height);
  renderer.render({ scene, camera, frustumCull: false, sort: false });
  const context = target.getContext('2d');
  context?.clearRect(0, 0, width, height);
  context?.drawImage(renderer.gl.canvas, 0, 0);
}

/** The context outlives every picture, so their buffers, programs and textures are freed by hand. */
export function dispose(scene: Transform): void {
  scene.traverse((node) => {
    if (!(node instanceof Mesh)) return;
    const { gl, geometry, program } = node as Mesh;
    for (const { value } of Object.values(program.uniforms))
      if (value instanceof Texture) gl.deleteTexture(value.texture);
    geometry.remove();
    program.remove();
    gl.deleteShader(program.vertexShader);
    gl.deleteShader(program.fragmentShader);
  });
}
