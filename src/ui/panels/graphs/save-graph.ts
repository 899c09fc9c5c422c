import { safeFileName } from '../../../format/encode/safe-name';
import { download } from '../../controls/download';

/** The whole picture at its own size, whatever the zoom, and without the marks of hovering and choosing. */
export function saveGraph(picture: SVGSVGElement | null | undefined, name: string): void {
  if (!picture) return;
  const copy = picture.cloneNode(true) as SVGSVGElement;
  for (const mark of copy.querySelectorAll('.unsaved')) mark.remove();
  for (const box of copy.querySelectorAll('[data-box]'))
    for (const attribute of box.getAttributeNames()) box.removeAttribute(attribute);
  copy.removeAttribute('aria-description');
  for (const side of ['width', 'height'] as const) copy.setAttribute(side, `${picture.viewBox.baseVal[side]}`);
  const text = new XMLSerializer().serializeToString(copy);
  download(new Blob([text], { type: 'image/svg+xml' }), `${safeFileName(`graph ${name}`)}.svg`);
}
