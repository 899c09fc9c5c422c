import type { MeshPart } from '../format/decode/summary';
import type { Frame, OwnFrame } from './items';

export interface MeshesQuery {
  tag: string;
  runs: string[];
  frame: Frame;
}

/** What one run has nearest to a frame, without its numbers. */
export interface MeshOutline extends OwnFrame {
  run: string;
  wallTime: number;
  parts: MeshPart[];
  /** JSON, as the log has it. */
  config: string;
}

export interface MeshQuery {
  tag: string;
  run: string;
  frame: Frame;
  sample: number;
}
