import { InvalidArgumentError } from 'commander';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { blocksOf } from '../../src/analysis/text/blocks';
import { parseSize } from '../../src/cli/cache';
import { parseGrouping, parseKinds, parseSeconds } from '../../src/cli/check-options';
import { parseRanks } from '../../src/cli/export-selection';
import { parseShare } from '../../src/cli/shares';
import { parseLogdirSpec } from '../../src/cli/tensorboard-flags';
import { imageSizeOf, mediaTypeOf } from '../../src/format/decode/media-headers';
import { diagnoseHead } from '../../src/format/records/diagnose-head';
import { madeOf } from '../../src/format/testing/made-of';
import { openerOf, rankOfFile } from '../../src/model/file-names';
import { hparamsInPath } from '../../src/model/hparams';
import { parseMediaHandle, parseRequest } from '../../src/protocol/request-schemas';
import { EngineRefusal } from '../../src/protocol/requests';
import { explainRefusal } from '../../src/sources/http/refusal';
import { proxyFor } from '../../src/sources/node/proxy';
import { lastRankIn } from '../../src/sources/rank-names';
import { SourceError } from '../../src/sources/source';
import { pastedLinkIn } from '../../src/store/location/pasted-link';
import { parseMeshConfig } from '../../src/ui/panels/meshes/mesh-config';

// The parsers that are too small for a fuzz file of their own. Each gives a result or its own refusal, whatever it gets.

function unlessRefused<Result>(parse: () => Result, isRefusal: (error: Error) => boolean): Result | undefined {
  try {
    return parse();
  } catch (error) {
    if (!isRefusal(error as Error)) throw error;
  }
}

it('the first bytes of an image, a clip or a log', () => {
  const start = fc.constantFrom('', '89504e47', '47494638', 'ffd8ff', 'ffd8ffe00002ff', 'ffd8ffc0', '0100000000000000');
  fc.assert(
    fc.property(start, fc.uint8Array({ size: 'medium' }), (hex, rest) => {
      const bytes = Buffer.concat([Buffer.from(hex, 'hex'), rest]);
      expect(mediaTypeOf(bytes).mimeType).toContain('/');
      expect(Object.values(imageSizeOf(bytes) ?? {}).every(Number.isSafeInteger)).toBe(true);
      expect(diagnoseHead(bytes) === 'empty-file').toBe(bytes.length === 0);
    }),
  );
});

it('the names of files and runs', () => {
  const names = madeOf(
    'events.out.tfevents.',
    '.',
    '/',
    '_',
    '-',
    'rank',
    'gpu',
    '7',
    '1e9',
    'lr=',
    ',',
    ' (1)',
    '.gz',
  );
  fc.assert(
    fc.property(names, (name) => {
      const found = lastRankIn(name, 'strong');
      if (found) expect(name.startsWith(found.before + found.word) && name.endsWith(found.after)).toBe(true);
      expect(rankOfFile(name) ?? 0).toBeGreaterThanOrEqual(0);
      const { fileName, host } = openerOf(name);
      expect(fileName).toContain(host);
      for (const { value } of hparamsInPath(name))
        expect(typeof value !== 'number' || Number.isFinite(value)).toBe(true);
    }),
  );
});

it('a logged text, whose blocks lose none of it', () => {
  const piece = madeOf('x', '\n', '```', '~~~', '|', '|-|\n', '  ', '{', '}', '🚀');
  fc.assert(
    fc.property(piece, fc.nat(60), (text, times) => {
      const whole = text.repeat(times);
      const [raw, shown] = [true, false].map((isRaw) => blocksOf({ shape: [], cells: [whole] }, isRaw));
      expect(raw.map((block) => block.text).join('')).toBe(whole);
      expect(shown.map((block) => block.text).join('').length).toBeGreaterThanOrEqual(whole.length);
    }),
  );
});

it('the values of flags', () => {
  const parsers = [parseSize, parseGrouping, parseKinds, parseSeconds, parseRanks, parseShare, parseLogdirSpec];
  const values = madeOf('0', '4', '.', ',', '-', '/', ':', 'GiB', 'm', 'spike', 'pattern:', '(', ')', ' ');
  fc.assert(
    fc.property(values, (text) => {
      for (const parse of parsers) {
        const value = unlessRefused(
          () => parse(text),
          (error) => error instanceof InvalidArgumentError,
        );
        if (typeof value === 'number') expect(value).toBeGreaterThan(0);
      }
    }),
  );
});

it('a request to the engine', () => {
  const name = fc.constantFrom(...(['table', 'snapshot', 'profileLane', 'graphPicture', 'profile'] as const));
  const keys = fc.constantFrom('epoch', 'scope', 'args', 'runs', 'places', 'range', 'job', '__proto__');
  const json = fc.oneof(fc.jsonValue(), fc.object({ key: keys }));
  const query = madeOf('file=a&kind=image&tag=&', 'byteOffset=', 'index=', '&', '1', '-', '%');
  const isRefusal = (error: Error): boolean => error instanceof EngineRefusal;
  fc.assert(
    fc.property(name, json, query, (name, json, query) => {
      unlessRefused(() => parseRequest(name, json), isRefusal);
      const handle = unlessRefused(() => parseMediaHandle(new URLSearchParams(query)), isRefusal);
      expect(handle?.byteOffset ?? 0).toBeGreaterThanOrEqual(0);
    }),
  );
});

it('a pasted link, and the variables that name a proxy', () => {
  const text = madeOf('http://', 'logs.test', '10.0.0.0', '::1', '/', '8', ':', '@', ',', '*', '?logdir=', '#view=2');
  const url = fc.constantFrom('http://logs.test/', 'http://10.0.0.1/', 'http://[fd00::1]/');
  fc.assert(
    fc.property(text, text, url, (first, second, url) => {
      expect(pastedLinkIn(first, url)?.url.protocol ?? 'http:').toMatch(/^https?:$/);
      const proxy = unlessRefused(
        () => proxyFor(new URL(url), { http_proxy: first, no_proxy: second }),
        (error) => error instanceof SourceError,
      );
      expect(proxy?.protocol ?? 'http:').toMatch(/^https?:$/);
    }),
  );
});

it('a mesh’s config', () => {
  const part = fc.dictionary(fc.constantFrom('fov', 'position', 'color', 'wireframe'), fc.jsonValue({ maxDepth: 1 }));
  const config = fc.record({ camera: part, material: part }).map((value) => JSON.stringify(value));
  fc.assert(
    fc.property(fc.oneof(config, fc.json(), fc.string()), (json) => {
      const { camera, material } = parseMeshConfig(json);
      expect(camera?.fov ?? 1).toBeGreaterThanOrEqual(1);
      expect(material?.color ?? '#000000').toMatch(/^#[\da-f]{6}$/i);
    }),
  );
});

it('a host’s refusal, whatever its headers and its body say', () => {
  const SECRET = 'se/cr+et';
  const body = madeOf(
    '<Code>',
    '<Region>',
    '<ServerTime>',
    '<',
    'RequestTimeTooSkewed',
    'ExpiredToken',
    '2026',
    SECRET,
  );
  const value = fc
    .array(
      fc.constantFrom('0', '120', '9'.repeat(400), '-', '"api"', ';r=0', ';t=', ',', 'Basic', 'Jan 1 2026', SECRET),
    )
    .map((parts) => parts.join(''));
  const names = ['retry-after', 'ratelimit', 'x-ratelimit-remaining', 'x-ratelimit-reset', 'x-error-code', 'date'];
  const headers = fc.dictionary(fc.constantFrom(...names, 'x-amz-bucket-region', 'www-authenticate'), value);
  const keys = fc.option(fc.constant({ accessKeyId: 'id', secretAccessKey: SECRET }), { nil: undefined });
  fc.assert(
    fc.property(
      fc.constantFrom(301, 400, 401, 403, 404, 429, 503),
      headers,
      body,
      keys,
      (status, headers, body, keys) => {
        const response = new Response(null, { status, headers });
        const { cause, cure, retryAtMs = 0 } = explainRefusal({ url: 'http://127.0.0.1/logs', keys }, response, body);
        expect(`${cause} ${cure}`).not.toMatch(/NaN|Infinity|undefined|se\/cr\+et/);
        expect(Number.isFinite(retryAtMs)).toBe(true);
      },
    ),
  );
});
