import { spawn } from 'node:child_process';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Logger } from '../../src/library/node';
import { printedUrl } from '../support/printed-url';
import { lacksPython, PYTHON, python } from '../support/python';
import { scratchFolders } from '../support/scratch';

const logdir = scratchFolders()();
const GIF = Buffer.from('R0lGODlhAQABAIAAAP///wAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==', 'base64');
const PATIENTLY = { timeout: 100_000, interval: 200 };

beforeAll(() => {
  const logger = new Logger(logdir, { rank: 1, debug: true });
  logger.layout({ Training: { loss: ['Loss/train', 'Loss/valid'] } });
  logger.hparams({ lr: 0.001, optimizer: 'adam', amp: false, layers: [64, 32] }, ['Loss/valid']);
  [0, -1.5, NaN, Infinity].forEach((value, step) => logger.scalar('one', value, step));
  logger.scalars('Loss', { train: 0.5, valid: 0.75 }, 10);
  logger.dictionary({ 'déjà vu': 1, b: 2 }, 3);
  logger.debugScalar('debug', 9, 2 ** 40);
  logger.histogram('weights', Float32Array.of(0, 1, 1, 64, NaN));
  logger.histogram('weights', [5, 5]);
  logger.histogram('weights', []);
  logger.image('picture', { width: 2, height: 1, data: Uint8Array.of(255, 0, 0, 0, 128, 255) });
  logger.image('picture', [{ width: 1, height: 2, data: Float32Array.of(0.2, 1) }, GIF]);
  logger.text('notes', '**bold** é', 5);
  logger.scalar('last', 1, 0);
  logger.close();
});

describe.skipIf(lacksPython()).each([
  ['Rust', true],
  ['Python', false],
])("TensorBoard with its %s loader reads the logger's", (_, isFast) => {
  let server, origin;
  const ask = (route, query = {}) => fetch(`${origin}data/plugin/${route}?${new URLSearchParams(query)}`);
  const series = async (route, tag, more = {}) => (await ask(route, { run: 'gpu_1', tag, ...more })).json();

  beforeAll(async () => {
    const flags = [`--logdir=${logdir}`, '--host=127.0.0.1', '--port=0', `--load_fast=${isFast}`];
    server = spawn(PYTHON, ['-m', 'tensorboard.main', ...flags]);
    origin = await printedUrl(server);
  });
  afterAll(() => void server.kill());

  it('scalars', async () => {
    await expect.poll(async () => (await ask('scalars/tags')).text(), PATIENTLY).toContain('"last"');
    const tags = Object.keys((await (await ask('scalars/tags')).json()).gpu_1);
    const read = await Promise.all(tags.map((tag) => series('scalars/scalars', tag)));
    expect(Object.fromEntries(tags.map((tag, at) => [tag, read[at].flatMap(([, ...point]) => point)]))).toEqual({
      one: [0, 0, 1, -1.5, 2, 'NaN', 3, 'Infinity'],
      'Loss/train': [10, 0.5],
      'Loss/valid': [10, 0.75],
      'déjà vu': [3, 1],
      b: [3, 2],
      debug: [2 ** 40, 9],
      last: [0, 1],
    });
    expect(Math.abs(read[0][0][0] - Date.now() / 1000)).toBeLessThan(3600);
  });

  it('histograms', async () => {
    const read = await series('histograms/histograms', 'weights');
    expect(read.map(([, step, buckets]) => [step, ...buckets.filter(([, , count]) => count > 0)])).toEqual([
      [0, [0, 1, 1], [1, 2, 2], [63, 64, 1]],
      [1, [5, 5, 2]],
      [2],
    ]);
  });

  it('images', async () => {
    const [first, second] = await Promise.all([0, 1].map((sample) => series('images/images', 'picture', { sample })));
    expect([...first, ...second].map(({ step }) => step)).toEqual([0, 1, 1]);
    const [rgb, grey, gif] = await Promise.all(
      [...first, ...second].map(async ({ query }) =>
        Buffer.from(await (await ask('images/individualImage', query)).arrayBuffer()),
      ),
    );
    expect(gif).toEqual(GIF);
    const script = `
import io, sys, PIL.Image
for text in sys.argv[1:]:
    PIL.Image.open(io.BytesIO(bytes.fromhex(text))).verify()
    image = PIL.Image.open(io.BytesIO(bytes.fromhex(text)))
    print(image.mode, *image.size, *image.tobytes())`;
    expect(await python(['-c', script, rgb.toString('hex'), grey.toString('hex')])).toBe(
      'RGB 2 1 255 0 0 0 128 255\nL 1 2 51 255\n',
    );
  });

  it('text', async () => {
    expect(await series('text/text', 'notes')).toMatchObject([{ step: 5, text: '<p><strong>bold</strong> é</p>' }]);
  });

  it('hparams', async () => {
    const request = JSON.stringify({ allowedStatuses: ['STATUS_UNKNOWN'], startIndex: 0, sliceSize: 10 });
    const { sessionGroups } = await (await ask('hparams/session_groups', { request })).json();
    expect(sessionGroups).toMatchObject([
      {
        hparams: { lr: 0.001, optimizer: 'adam', amp: false, layers: '[64,32]' },
        metricValues: [{ name: { tag: 'Loss/valid' }, value: 0.75 }],
      },
    ]);
  });

  it('layout', async () => {
    expect(await (await ask('custom_scalars/layout')).json()).toMatchObject({
      category: [{ title: 'Training', chart: [{ title: 'loss', multiline: { tag: ['Loss/train', 'Loss/valid'] } }] }],
    });
  });
});
