import { ChevronLeft, ChevronRight, RotateCcw } from 'lucide-react';
import { type ReactElement, type ReactNode, useCallback, useMemo, useState } from 'react';
import { formatCount, plural } from '../../../analysis/format-number';
import type { MeshGeometry } from '../../../format/decode/mesh-geometry';
import { messageOf } from '../../../format/error-message';
import type { MeshOutline } from '../../../protocol/meshes';
import { ask, isTransient } from '../../../store/connection';
import type { MeshLook, Orbit } from '../../../store/view/view';
import { setPanelSettings } from '../../../store/view/view-actions';
import { IconButton } from '../../controls/Button';
import { useQuery } from '../../hooks/use-query';
import { useColors } from '../../plot/colors';
import { orbitAround, orbitFrom } from '../../space/orbit';
import { Space } from '../../space/Space';
import type { Orbiting } from '../../space/use-orbiting';
import type { BuildScene } from '../../space/stage';
import { FrameSlider, noteOnFrame, useFrameChoice } from '../frames';
import { LagNote, READING } from '../LagNote';
import type { PanelProps } from '../panel-kind';
import { NOT_LOGGED, Pager, Tiles, TryAgain, useTilePage } from '../Tiles';
import { parseMeshConfig } from './mesh-config';
import { MESH_TILE } from './mesh-kind';
import { meshScene, sphereAround } from './mesh-scene';

const samplesIn = ({ parts }: MeshOutline): number => parts.find(({ role }) => role === 'vertices')?.samples ?? 0;

/** A run whose bytes cannot be read says so in its own tile. */
async function readMesh(
  tag: string,
  { run, step, nth }: MeshOutline,
  sample: number,
  signal: AbortSignal,
): Promise<MeshGeometry & { isUnread?: boolean }> {
  return ask('mesh', { tag, run, frame: { step, nth }, sample }, signal).catch((error: unknown) => {
    if (signal.aborted || isTransient(error)) throw error;
    const problems = [`This mesh could not be read. ${messageOf(error)}`];
    return { positions: new Float32Array(0), problems, isUnread: true };
  });
}

export function MeshPanel(props: PanelProps): ReactElement {
  const { panel, place, settings } = props;
  const tag = panel.tags[0].name;
  const choice = useFrameChoice('mesh', props);
  const page = useTilePage(props, MESH_TILE);
  const listed = useQuery(choice.frame && { tag, runs: page.runs, frame: choice.frame }, (args, signal) =>
    ask('meshOutlines', args, signal),
  );
  const samples = Math.max(1, ...(listed.reply ?? []).map(samplesIn));
  const sample = Math.min(settings.sample ?? 0, samples - 1);
  const [tries, setTries] = useState(0);
  // A logged mesh never changes, so a running job's polls fetch none again unless the outlines differ.
  const { args: shown, reply: meshes } = useQuery(
    listed.args && listed.reply && { ...listed.args, outlines: listed.reply, sample, tries },
    ({ tag, outlines, sample }, signal) => Promise.all(outlines.map((each) => readMesh(tag, each, sample, signal))),
    { isFixed: true },
  );
  const configJson = shown?.outlines[0]?.config ?? '';
  const { camera, material } = useMemo(() => parseMeshConfig(configJson), [configJson]);
  const whole = useMemo(() => sphereAround(meshes ?? []), [meshes]);
  const fitted = useMemo(
    () => (camera?.position ? orbitFrom(camera.position, whole) : orbitAround(whole)),
    [camera, whole],
  );
  if (listed.error) throw new Error(listed.error);

  const onOrbit = (orbit: Orbit | undefined): void => setPanelSettings(panel.id, { orbit }, `orbit ${panel.id}`);
  const orbiting = { whole, orbit: settings.orbit ?? fitted, fieldOfView: camera?.fov, onOrbit };
  const look = settings.meshLook ?? (material?.wireframe ? 'wireframe' : 'surface');
  const indexOf = (run: string): number => shown?.outlines.findIndex((outline) => outline.run === run) ?? -1;
  return (
    <>
      <div className="panel-controls row wrap">
        <FrameSlider choice={choice} />
        <SamplePager
          sample={sample}
          samples={samples}
          onChange={(next) => setPanelSettings(panel.id, { sample: next || undefined })}
        />
        <Pager page={page} />
        <IconButton
          icon={RotateCcw}
          label="Reset the camera"
          disabled={!settings.orbit}
          onClick={() => onOrbit(undefined)}
        />
      </div>
      <LagNote shown={shown?.frame} wanted={choice.frame} />
      <Tiles page={page} noteOf={(run) => noteOnFrame(shown?.outlines[indexOf(run)], shown?.frame)}>
        {(run) => {
          const mesh = meshes?.[indexOf(run)];
          if (mesh?.isUnread) return <TryAgain problems={mesh.problems} onTry={() => setTries(tries + 1)} />;
          if (mesh) return <MeshTile run={run} mesh={mesh} look={look} color={material?.color} orbiting={orbiting} />;
          return shown?.runs.includes(run) ? place === 'matrix' && NOT_LOGGED : READING;
        }}
      </Tiles>
    </>
  );
}

function SamplePager({
  sample,
  samples,
  onChange,
}: {
  sample: number;
  samples: number;
  onChange(sample: number): void;
}): ReactNode {
  if (samples < 2) return null;
  return (
    <div className="pager samples small muted">
      <IconButton
        icon={ChevronLeft}
        label="Previous sample"
        onClick={() => onChange((sample + samples - 1) % samples)}
      />
      <output>
        sample {formatCount(sample + 1)} of {formatCount(samples)}
      </output>
      <IconButton icon={ChevronRight} label="Next sample" onClick={() => onChange((sample + 1) % samples)} />
    </div>
  );
}

interface MeshTileProps {
  run: string;
  mesh: MeshGeometry;
  look: MeshLook;
  /** For a mesh without colours. By default, its run's. */
  color: string | undefined;
  orbiting: Orbiting;
}

function MeshTile({ run, mesh, look, color, orbiting }: MeshTileProps): ReactElement {
  const runColor = useColors().ofRun(run);
  const plainColor = color ?? runColor;
  const build = useCallback<BuildScene>((gl) => meshScene(gl, mesh, look, plainColor), [mesh, look, plainColor]);
  const [count, problems] = [mesh.positions.length / 3, mesh.problems.join(' ')];
  if (count === 0) return <p className="message small">{problems || 'It has no vertices.'}</p>;
  const label = mesh.faces
    ? `A mesh of ${formatCount(count)} ${count === 1 ? 'vertex' : 'vertices'} and ${plural(mesh.faces.length / 3, 'face')}`
    : `A cloud of ${plural(count, 'point')}`;
  return (
    <>
      <Space label={label} build={build} {...orbiting} />
      {problems && (
        <p className="panel-note warning" title={problems}>
          {problems}
        </p>
      )}
    </>
  );
}
