import { CLIP_MARGIN, FONT_FAMILY, FONT_SIZE, type Geometry, type Shape } from './scene';

type Context = CanvasRenderingContext2D;
type Of<Kind> = Extract<Shape, { kind: Kind }>;

/** What one frame may draw, in points. Hundreds of overlaid lines fill in over a few frames instead of blocking. */
const POINTS_PER_FRAME = 25_000;
const POINTS_PER_SHAPE = 20;

/** Draws the shapes on a cleared canvas. Calls `onDone` when all are there; returns the function that stops early. */
export function paint(
  canvas: HTMLCanvasElement,
  geometry: Geometry,
  shapes: readonly Shape[],
  onDone?: () => void,
): () => void {
  const ratio = devicePixelRatio;
  // Setting the size clears the canvas. An empty one holds no memory.
  canvas.width = shapes.length > 0 ? Math.round(geometry.width * ratio) : 0;
  canvas.height = shapes.length > 0 ? Math.round(geometry.height * ratio) : 0;
  const context = canvas.getContext('2d');
  let next = 0;
  let request = 0;
  const drawSome = (): void => {
    for (let budget = POINTS_PER_FRAME; context && next < shapes.length && budget > 0; next++) {
      // The copy reads `points` once, since a line may work them out on each read.
      const shape = { ...shapes[next] };
      draw(context, shape, ratio);
      budget -= POINTS_PER_SHAPE + ('points' in shape ? shape.points.length / 2 : 0);
    }
    if (context && next < shapes.length) request = requestAnimationFrame(drawSome);
    else onDone?.();
  };
  const { left, top, width, height } = geometry.plot;
  context?.scale(ratio, ratio);
  context?.rect(left - CLIP_MARGIN, top - CLIP_MARGIN, width + 2 * CLIP_MARGIN, height + 2 * CLIP_MARGIN);
  context?.clip();
  drawSome();
  return () => cancelAnimationFrame(request);
}

function draw(context: Context, shape: Shape, ratio: number): void {
  context.globalAlpha = shape.alpha;
  context.fillStyle = context.strokeStyle = shape.color;
  if (shape.kind === 'line' && shape.isDense && !shape.dash) return fillColumns(context, shape, ratio);
  if (shape.kind === 'text') return drawText(context, shape);
  if (shape.kind === 'raster') return drawRaster(context, shape);
  const { points } = shape;
  context.beginPath();
  for (let at = 0, isOpen = false; at < points.length; at += 2) {
    const x = points[at];
    const y = points[at + 1];
    if (shape.kind === 'dots') {
      context.moveTo(x + shape.radius, y);
      context.arc(x, y, shape.radius, 0, 2 * Math.PI);
    } else if (isOpen) context.lineTo(x, y);
    else context.moveTo(x, y);
    isOpen = !Number.isNaN(y);
  }
  if (shape.kind !== 'line') return context.fill();
  context.lineWidth = shape.width;
  context.lineJoin = points.length > 400 ? 'bevel' : 'round';
  context.setLineDash(shape.dash ?? []);
  context.stroke();
}

/** Stroking a line that zigzags in every pixel is slow, and looks the same as a bar for each pixel column. */
function fillColumns(context: Context, { points, width }: Of<'line'>, ratio: number): void {
  let [column, low, high] = [NaN, NaN, NaN];
  // A bar is one device pixel wide, or a little more where the line is steep and would look thinner than it is.
  const overhang = Math.max(0, width - 1 / ratio) / 2;
  const close = (): void => {
    const extra = high - low > width ? overhang : 0;
    if (low <= high)
      context.fillRect(column / ratio - extra, low - width / 2, 1 / ratio + 2 * extra, high - low + width);
  };
  const last = context.canvas.width;
  for (let at = 0; at < points.length; at += 2) {
    const y = points[at + 1];
    const own = Math.floor(points[at] * ratio);
    const previousY = points[at - 1];
    if (Number.isNaN(y) || !Number.isFinite(previousY)) {
      close();
      column = own;
      low = high = y;
      continue;
    }
    const from = column;
    const slope = (y - previousY) / (own - column);
    for (let edge = Math.max(column + 1, -1); edge <= Math.min(own, last); edge++) {
      const crossing = previousY + slope * (edge - from - 0.5);
      low = Math.min(low, crossing);
      high = Math.max(high, crossing);
      close();
      column = edge;
      low = high = crossing;
    }
    if (own < -1) {
      column = own;
      low = high = y;
    }
    low = Math.min(low, y);
    high = Math.max(high, y);
  }
  close();
}

function drawText(context: Context, { text, x, y, anchor, halo }: Of<'text'>): void {
  context.font = `500 ${FONT_SIZE}px ${FONT_FAMILY}`;
  context.textAlign = anchor;
  context.strokeStyle = halo;
  context.lineWidth = 3;
  context.lineJoin = 'round';
  context.setLineDash([]);
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}

export function rasterCanvas({ pixels, columns }: Of<'raster'>): HTMLCanvasElement {
  const image = new ImageData(pixels, columns);
  const canvas = Object.assign(document.createElement('canvas'), { width: image.width, height: image.height });
  canvas.getContext('2d')?.putImageData(image, 0, 0);
  return canvas;
}

function drawRaster(context: Context, shape: Of<'raster'>): void {
  const { left, top, width, height } = shape.rect;
  context.imageSmoothingEnabled = false;
  context.drawImage(rasterCanvas(shape), left, top, width, height);
}
