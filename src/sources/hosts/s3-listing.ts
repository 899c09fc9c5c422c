import { Parser } from 'htmlparser2';
import { decodePath } from '../address';
import { sizeIn, timeIn } from './lone-file';
import type { StoredObject } from './store';

/** Undefined unless the XML is a whole listing. */
export function parseBucketPage(xml: string): { objects: StoredObject[]; next?: string } | undefined {
  if (!/<\/ListBucketResult>\s*$/.test(xml.slice(-200))) return undefined;
  const top = new Map<string, string>();
  const rows: Map<string, string>[] = [];
  const open: string[] = [];
  const parser = new Parser(
    {
      onopentag(name) {
        if (open.push(name) === 2 && name === 'Contents') rows.push(new Map());
      },
      onclosetag: () => void open.pop(),
      ontext(text) {
        const fields = open.length === 2 ? top : open.length === 3 && open[1] === 'Contents' ? rows.at(-1) : undefined;
        const name = open[open.length - 1];
        fields?.set(name, (fields.get(name) ?? '') + text);
      },
    },
    { xmlMode: true },
  );
  parser.end(xml);
  const isTruncated = top.get('IsTruncated') === 'true';
  const next = isTruncated ? top.get('NextContinuationToken') : undefined;
  if (isTruncated && !next) return undefined;
  const decode = (key: string): string =>
    top.get('EncodingType') === 'url' ? decodePath(key.replaceAll('+', ' ')) : key;
  const objects = rows.map((row) => ({
    key: decode(row.get('Key') ?? ''),
    size: sizeIn(row.get('Size')),
    modifiedMs: timeIn(row.get('LastModified')),
    version: row.get('ETag'),
  }));
  return { objects, next };
}
