import { type ReactNode, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { RehearsedChart } from '../../../engine/rehearsal';
import { engine } from '../../../store/engine-client';
import { selectPageSettings } from '../../../store/selectors/runs';
import { useStore } from '../../../store/store';
import { paint } from '../../plot/paint';
import { PlotAxes } from '../../plot/PlotAxes';
import type { Scene } from '../../plot/scene';
import { chartLookOf, selectLookSource } from './chart-look';
import { scalarScene } from './scalar-scene';

const ROUNDS = 4;

function sceneOf({ data, window, reply }: RehearsedChart, round: number): Scene {
  const state = useStore.getState();
  const look = chartLookOf({ ...data, title: '' }, selectPageSettings(state), selectLookSource(state, 'light'));
  return scalarScene(reply, window, look, { width: 350 + round, height: 200 }).scene;
}

/** Draws a made-up chart a few times, out of sight. A first chart costs several times what a later one does. */
export function Rehearsal(): ReactNode {
  const [chart, setChart] = useState<RehearsedChart>();
  const [round, setRound] = useState(0);
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => void engine.rehearse().then(setChart), []);
  const scene = useMemo(() => (chart && round < ROUNDS ? sceneOf(chart, round) : undefined), [chart, round]);
  useLayoutEffect(() => {
    if (!scene || !canvas.current) return;
    return paint(canvas.current, scene.geometry, scene.shapes, () => requestAnimationFrame(() => setRound(round + 1)));
  }, [scene, round]);
  return (
    scene && (
      <div key={round} className="rehearsal" aria-hidden>
        <canvas ref={canvas} />
        <PlotAxes geometry={scene.geometry} />
      </div>
    )
  );
}
