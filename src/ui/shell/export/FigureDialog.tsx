import { Copy, Download } from 'lucide-react';
import { type ReactElement, useRef, useState } from 'react';
import { safeFileName } from '../../../format/encode/safe-name';
import { notify } from '../../../store/store';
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
  title: firstTitle,
  sources,
  runCount,
  onClose,
}: {
  title: string;
  sources: FigureSource[];
  runCount: number;
  onClose(): void;
}): ReactElement {
  const [options, setOptions] = useState<FigureOptions>({
    title: firstTitle,
    size: sources.length > 1 ? { width: 840, height: 520 } : { width: 640, height: 400 },
    hasLegend: true,
  });
  const set = (change: Partial<FigureOptions>): void => setOptions({ ...options, ...change });
  const { title, size } = options;
  const { args, reply: figure, error } = useQuery(options, (args) => drawFigure(sources, args));
  const svg = figure?.svg;
  const isReady = svg !== undefined && JSON.stringify(args) === JSON.stringify(options);
  const textField = (label: string, name: 'title' | 'xTitle' | 'yTitle', value = ''): ReactElement => (
    <Field label={label}>
      <input type="text" value={value} onChange={({ target }) => set({ [name]: target.value })} />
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
      </div>
      <div className="row wrap figure-fields">
        {textField('x axis', 'xTitle', options.xTitle ?? figure?.xTitle)}
        {textField('y axis', 'yTitle', options.yTitle ?? figure?.yTitle)}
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
            ? `It has the ${sources.length} of ${runCount} runs that the panel shows now. Full screen fits more.`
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
