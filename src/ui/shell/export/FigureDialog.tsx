import { Copy, Download } from 'lucide-react';
import { type ReactElement, useRef, useState } from 'react';
import * as v from 'valibot';
import { safeFileName } from '../../../format/encode/safe-name';
import { stored } from '../../../store/browser-storage';
import { notify, useStore } from '../../../store/store';
import { setPanelSettings } from '../../../store/view/view-actions';
import { Button } from '../../controls/Button';
import { download } from '../../controls/download';
import { Check, Field } from '../../controls/fields';
import { focusMistake } from '../../controls/mistakes';
import { NumberInput, type NumberRule } from '../../controls/NumberInput';
import { Dialog } from '../../controls/overlays';
import { useQuery } from '../../hooks/use-query';
import type { Size } from '../../hooks/use-size';
import type { FigureSource } from '../../plot/figure-source';
import { drawFigure, type FigureOptions } from './figure-svg';
import './export.css';

/** 288 dots to the inch. */
const PNG_SCALE = 3;
const PIXELS: NumberRule = {
  isAllowed: (pixels) => Number.isInteger(pixels) && pixels >= 200 && pixels <= 4000,
  words: 'a whole number from 200 to 4000',
  isRequired: true,
};
const PAGE = { width: 640, height: 400 };
/** 3.5 inches wide. */
const COLUMN = { width: 336, height: 320 };

const side = v.pipe(v.number(), v.check(PIXELS.isAllowed));
/** A paper's figures share a size, whatever logs they are of. A chart's own labels are kept in the view. */
const lastFormat = stored(
  'figure',
  v.optional(v.object({ size: v.object({ width: side, height: side }), hasLegend: v.boolean() })),
  undefined,
);

const urlOf = (svg: string): string => `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;

async function pngOf(svg: string, { width, height }: Size): Promise<Blob> {
  const image = Object.assign(new Image(), { src: urlOf(svg) });
  await image.decode();
  const canvas = Object.assign(document.createElement('canvas'), {
    width: width * PNG_SCALE,
    height: height * PNG_SCALE,
  });
  canvas.getContext('2d')?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve, reject) =>
    canvas.toBlob((blob) => (blob ? resolve(blob) : reject(new Error('The figure is too large')))),
  );
}

export function FigureDialog({
  panelId,
  title: firstTitle,
  sources,
  runCount,
  onClose,
}: {
  panelId: string;
  title: string;
  sources: FigureSource[];
  runCount: number;
  onClose(): void;
}): ReactElement {
  const [format, setFormat] = useState(
    () => lastFormat.read() ?? { size: sources.length > 1 ? { width: 840, height: 520 } : PAGE, hasLegend: true },
  );
  const labels = useStore(({ view }) => view.panels[panelId]?.figure);
  const options: FigureOptions = { ...format, ...labels, title: labels?.title ?? firstTitle };
  const set = (change: Partial<typeof format>): void => {
    setFormat({ ...format, ...change });
    lastFormat.write({ ...format, ...change });
  };
  const { title, size } = options;
  const { args, reply: figure, error } = useQuery(options, (args) => drawFigure(sources, args));
  const svg = figure?.svg;
  const isReady = svg !== undefined && JSON.stringify(args) === JSON.stringify(options);
  const textField = (label: string, name: 'title' | 'xTitle' | 'yTitle' | 'rightTitle', value = ''): ReactElement => (
    <Field label={label}>
      <input
        type="text"
        value={value}
        onChange={({ target }) => setPanelSettings(panelId, { figure: { ...labels, [name]: target.value } }, 'figure')}
      />
    </Field>
  );
  const sizeFields = useRef<HTMLDivElement>(null);
  const ifSound = (save: () => unknown) => (): void => void (focusMistake(sizeFields.current) || save());
  const fileName = safeFileName(title || firstTitle);
  const savePng = (): Promise<void> =>
    pngOf(svg ?? '', size).then(
      (png) => download(png, `${fileName}.png`),
      () =>
        notify('warning', 'The browser could not make a PNG of this size. Choose a smaller one, or save it as SVG.'),
    );
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.write([new ClipboardItem({ 'image/png': pngOf(svg ?? '', size) })]);
      notify('info', 'The figure is on the clipboard.');
    } catch {
      notify('warning', 'The browser does not let this page copy an image. Save it as PNG instead.');
    }
  };
  return (
    <Dialog title="Save as a figure" size="wide" onClose={onClose}>
      <div className="row wrap figure-fields">
        {textField('Title', 'title', title)}
        <div ref={sizeFields} className="field" role="group" aria-label="Size">
          <span>Size</span>
          <NumberInput
            label="Width"
            value={size.width}
            rule={PIXELS}
            onChange={(width) => width && set({ size: { ...size, width } })}
          />
          ×
          <NumberInput
            label="Height"
            value={size.height}
            rule={PIXELS}
            onChange={(height) => height && set({ size: { ...size, height } })}
          />
        </div>
        <div className="segmented" role="group" aria-label="Sizes for a paper">
          {Object.entries({ Column: COLUMN, Page: PAGE }).map(([name, own]) => (
            <button key={name} type="button" aria-pressed={own.width === size.width} onClick={() => set({ size: own })}>
              {name}
            </button>
          ))}
        </div>
      </div>
      <div className="row wrap figure-fields">
        {textField('x axis', 'xTitle', options.xTitle ?? figure?.xTitle)}
        {textField('y axis', 'yTitle', options.yTitle ?? figure?.yTitle)}
        {figure?.rightTitle !== undefined &&
          textField('Second y', 'rightTitle', options.rightTitle ?? figure.rightTitle)}
        <Check label="Legend" isOn={options.hasLegend} onChange={(hasLegend) => set({ hasLegend })} />
      </div>
      <div className="figure-preview">
        {error ? (
          <p className="message">The figure could not be drawn: {error}</p>
        ) : (
          svg && <img src={urlOf(svg)} alt="The figure as it will be saved" />
        )}
      </div>
      <div className="row wrap end">
        <span className="grow small muted">
          {sources[0]?.caption !== undefined && sources.length < runCount
            ? `The figure has only the runs that the panel shows: ${sources.length} of ${runCount}. Full screen fits more.`
            : `The PNG has ${PNG_SCALE} times as many pixels each way.`}
        </span>
        <Button icon={Copy} disabled={!isReady} onClick={ifSound(copy)}>
          Copy
        </Button>
        <Button icon={Download} disabled={!isReady} onClick={ifSound(savePng)}>
          PNG
        </Button>
        <Button
          look="primary"
          icon={Download}
          disabled={!isReady}
          onClick={ifSound(() => download(new Blob([svg ?? ''], { type: 'image/svg+xml' }), `${fileName}.svg`))}
        >
          SVG
        </Button>
      </div>
    </Dialog>
  );
}
