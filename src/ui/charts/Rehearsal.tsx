import { type ReactNode, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { ChartReply } from '../../engine/queries/chart-query';
import { engine } from '../../store/engine-client';
import { absentPanel } from '../../store/panels';
import { selectPageSettings } from '../../store/settings';
import { useStore } from '../../store/store';
import { paint } from '../plot/paint';
import { PlotFrame } from '../plot/PlotFrame';
import { useChartLook } from './chart-look';
import { scalarScene } from './scalar-scene';

const PANEL = { ...absentPanel('scalar:'), series: [{ tag: 'a' }, { tag: 'b' }, { tag: 'c' }] };
const WINDOW = { widthPx: 300, isLogX: false, isLogY: false, ignoresOutliers: false, rightSeries: [] };
const ROUNDS = 4;

/** Draws a made-up chart a few times, out of sight. A first chart costs several times what a later one does. */
export function Rehearsal(): ReactNode {
  const [reply, setReply] = useState<ChartReply>();
  const [round, setRound] = useState(0);
  const look = useChartLook(PANEL, useStore(selectPageSettings), 'light');
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => void engine.rehearse().then(setReply), []);
  const scene = useMemo(
    () =>
      reply && round < ROUNDS ? scalarScene(reply, WINDOW, look, { width: 350 + round, height: 200 }).scene : undefined,
    [reply, round, look],
  );
  useLayoutEffect(() => {
    if (!scene || !canvas.current) return;
    return paint(canvas.current, scene.frame, scene.shapes, () => requestAnimationFrame(() => setRound(round + 1)));
  }, [scene, round]);
  return (
    scene && (
      <div key={round} className="rehearsal" aria-hidden>
        <canvas ref={canvas} />
        <PlotFrame frame={scene.frame} />
      </div>
    )
  );
}
