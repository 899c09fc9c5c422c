import { Scan, X } from 'lucide-react';
import { type ReactElement, useMemo } from 'react';
import { UNCOLORED } from '../../../analysis/embeddings/coloring';
import { formatCount, formatNumber, plural } from '../../../analysis/format-number';
import type { EmbeddingLayout, PointLabels, Projection } from '../../../protocol/embeddings';
import { ask } from '../../../store/connection';
import { useTheme } from '../../../store/theme';
import type { PanelSettings } from '../../../store/view/view';
import { IconButton } from '../../controls/Button';
import { useQuery } from '../../hooks/use-query';
import { useColors } from '../../plot/colors';
import { projectionOf } from './embedding-kind';
import { colorsOfCodes, looksOf } from './point-colors';
import { PointCloud } from './PointCloud';
import { HoveredPoint, PointCard, type PointFaces, PointList } from './PointList';
import { type Picture, resultOf, type Shown } from './use-pictures';

const MAX_LISTED = 100;
const FIXED = { isFixed: true };

interface EmbeddingTileProps {
  shown: Shown;
  picture: Picture;
  layout: EmbeddingLayout;
  labels: PointLabels;
  settings: PanelSettings;
  set(change: PanelSettings, gesture?: string): void;
}

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

function captionOf({ points, dimensions, explained, sampled }: EmbeddingLayout, { isSphereized }: Projection): string {
  const what = `${plural(points, 'point')} in ${plural(dimensions, 'dimension')}${isSphereized ? ', sphereized' : ''}.`;
  if (explained) return `${what} PCA shows ${explained.map(percent).join(' + ')} of the variance.`;
  return sampled ? `${what} UMAP of ${formatCount(sampled)}, with the rest placed among them.` : `${what} UMAP.`;
}

/** One run's points, and beside them what was searched for or chosen. */
export function EmbeddingTile({ shown, picture, layout, labels, settings, set }: EmbeddingTileProps): ReactElement {
  const { outline: of, sheet } = picture;
  const { legend } = shown.labels;
  const search = settings.search?.trim();
  const point = settings.point !== undefined && settings.point < layout.points ? settings.point : undefined;
  const { metric, isSphereized, neighbours: count } = projectionOf(settings);
  const found = useQuery(
    search ? { of, search } : undefined,
    async (args, signal) =>
      (await resultOf(() => ask('embeddingSearch', args, signal))).filter((match) => match < layout.points),
    FIXED,
  );
  const asked = useQuery(
    point === undefined ? undefined : { of, point, nearest: { metric, isSphereized, count } },
    (args, signal) => resultOf(() => ask('embeddingPoint', args, signal)),
    FIXED,
  );
  // The last matches stay while the next letter's are on their way, but never another step's.
  const matches = search && found.args?.of.stamp === of.stamp ? found.reply : undefined;
  const details = asked.isOutdated ? undefined : asked.reply;

  const [theme, runColor] = [useTheme(), useColors().ofRun(of.run)];
  const colors = useMemo(() => colorsOfCodes(legend, runColor, theme), [legend, runColor, theme]);
  const only = legend?.kind === 'classes' ? legend.classes.findIndex(({ name }) => name === settings.onlyClass) : -1;
  const marks = useMemo(() => {
    const marked = point === undefined ? matches : (details?.neighbours.map(({ index }) => index) ?? []);
    return { marked, chosen: point, only: only < 0 ? undefined : only };
  }, [point, matches, details, only]);
  const looks = useMemo(
    () => looksOf(layout.positions.length / 3, labels.codes, colors, marks),
    [layout, labels, colors, marks],
  );

  const faces: PointFaces = { labels, sheet, colorOf: (each) => colors[labels.codes[each] ?? UNCOLORED] };
  const onChoose = (chosen: number | undefined): void => set({ point: chosen });
  const caption = captionOf(layout, shown.projection);
  const problems = [...picture.problems, ...labels.problems].join(' ');
  const error = point === undefined ? found.error : asked.error;
  return (
    <>
      <div className="embedding">
        <div className="embedding-picture">
          <PointCloud
            label={caption}
            {...{ looks, marks, labels, onChoose }}
            positions={layout.positions}
            sheet={settings.hidesSprites ? undefined : sheet}
            isFlat={shown.projection.axes === 2}
            orbit={settings.orbit}
            onOrbit={(orbit) => set({ orbit }, 'orbit')}
            tooltipOf={(hovered) => <HoveredPoint of={of} faces={faces} point={hovered} />}
          />
          {settings.orbit && (
            <IconButton icon={Scan} label="Reset the camera" onClick={() => set({ orbit: undefined })} />
          )}
        </div>
        {(point !== undefined || search) && (
          <div className="point-side small">
            {point !== undefined && (
              <>
                <IconButton icon={X} label="Clear the chosen point" onClick={() => onChoose(undefined)} />
                <PointCard faces={faces} point={point} cells={details?.cells} />
              </>
            )}
            {details && (
              <PointList
                title={details.neighbours.length > 0 ? `Nearest, by ${metric} distance` : 'It has no neighbours.'}
                rows={details.neighbours.map(({ index, distance }) => ({
                  point: index,
                  note: formatNumber(distance, 3),
                }))}
                {...{ faces, onChoose }}
              />
            )}
            {point === undefined && matches && (
              <PointList
                title={titleOfMatches(matches.length)}
                rows={Array.from(matches.subarray(0, MAX_LISTED), (match) => ({ point: match, note: `#${match}` }))}
                {...{ faces, onChoose }}
              />
            )}
            {error && <p className="warning">{error}</p>}
          </div>
        )}
      </div>
      <p className="panel-note" title={caption} aria-hidden>
        {caption}
      </p>
      {problems && (
        <p className="panel-note warning" title={problems}>
          {problems}
        </p>
      )}
    </>
  );
}

function titleOfMatches(count: number): string {
  if (count > MAX_LISTED) return `First ${MAX_LISTED} of ${formatCount(count)} matches`;
  return count === 1 ? '1 match' : `${count || 'No'} matches`;
}
