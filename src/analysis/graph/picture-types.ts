// Apart from the layout, so that the page can draw a picture without loading that.

/** Of a node, a closed scope, and an open scope's heading. */
export const BOX_HEIGHT = 26;

export interface PictureBox {
  id: string;
  title: string;
  detail: string;
  look: 'op' | 'module' | 'closed' | 'open';
  /** How many scopes are around it. */
  depth: number;
  nodeCount: number;
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface GraphPicture {
  width: number;
  height: number;
  /** From the top, and a scope before what it holds. */
  boxes: PictureBox[];
  /** `from` and `to` index the boxes. */
  edges: { from: number; to: number; path: string; isControl: boolean }[];
  /** The shapes on the edges. */
  labels: { text: string; x: number; y: number }[];
  nodeCount: number;
  asideCount: number;
  problems: string[];
}
