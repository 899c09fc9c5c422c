import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { joinBytes, textOf } from '../../format/bytes';
import { scalarValue, summaryRecord } from '../../format/encode/events';
import { attemptFiles, span } from '../../format/testing/write-log';
import { droppedSource } from '../../sources/local/dropped';
import { openBytes } from '../../sources/open-bytes';
import { Engine } from '../engine';
import { inThreadParser, ParserPool } from '../ingest/parser-pool';
import { chartsOf } from '../testing/charts';
import { exportTable } from './table';

/** Each point is [wall time, tag, step, value]. */
async function load(files) {
  const engine = new Engine({ pool: new ParserPool([inThreadParser(openBytes)]), openBytes });
  const list = async () =>
    Object.entries(files).map(([path, points]) => {
      const records = points.map(([time, tag, step, value]) => summaryRecord(time, step, [scalarValue(tag, value)]));
      return { path, file: new File([joinBytes(records)], path) };
    });
  await engine.open(droppedSource({ name: 'logs', areLoose: false, list })).loaded;
  return engine;
}

async function csv(engine, options = {}, ...rest) {
  const chunks = [];
  const all = { format: 'csv', shape: 'long', latestOnly: false, ...options };
  for await (const chunk of exportTable(engine.dataset, all, ...rest)) chunks.push(chunk);
  return textOf(joinBytes(chunks)).trimEnd().split('\n');
}

// prettier-ignore
const RESTARTED = {
  'gpu_0/tfevents.1': [[1, 'loss', 0, 4], [2, 'loss', 1, 3], [2.5, 'step', 1, NaN]],
  'gpu_0/tfevents.2': [[5, 'loss', 1, -2], [6, 'loss', 2, 1]],
  'eval/tfevents.1': [[7, 'loss', 2, 0.5]],
};

describe('exportTable', () => {
  it('gives every point a row, with an empty rank where there is none', async () => {
    expect(await csv(await load(RESTARTED))).toEqual([
      'run,rank,wall_time,name,step,value',
      'eval,,7,loss,2,0.5',
      'gpu_0,0,1,loss,0,4',
      'gpu_0,0,2,loss,1,3',
      'gpu_0,0,5,loss,1,-2',
      'gpu_0,0,6,loss,2,1',
      'gpu_0,0,2.5,step,1,NaN',
    ]);
  });

  it('selects by ids and exact tags, and can leave out what a restart wrote over', async () => {
    const rows = await csv(await load(RESTARTED), { runs: ['0:gpu_0', 'eva'], tags: ['loss'], latestOnly: true });
    expect(rows.slice(1)).toEqual(['gpu_0,0,1,loss,0,4', 'gpu_0,0,5,loss,1,-2', 'gpu_0,0,6,loss,2,1']);
  });

  it('gives a repeated step a second wide row, and tells no point from NaN', async () => {
    expect(await csv(await load(RESTARTED), { shape: 'wide' })).toEqual([
      'run,rank,wall_time,step,loss,step_tag',
      'eval,,7,2,0.5,',
      'gpu_0,0,1,0,4,',
      'gpu_0,0,2,1,3,NaN',
      'gpu_0,0,5,1,-2,',
      'gpu_0,0,6,2,1,',
    ]);
  });

  it('has the same points wide as long, in whatever order the steps come', async () => {
    const points = fc.array(fc.tuple(fc.nat(9), fc.constantFrom('a', 'b', 'c'), fc.nat(5), fc.nat(99)));
    await fc.assert(
      fc.asyncProperty(points, points, fc.boolean(), async (first, second, latestOnly) => {
        const engine = await load({ 'tfevents.1': first, 'tfevents.2': second });
        const cells = async (shape) => (await csv(engine, { shape, latestOnly })).map((row) => row.split(','));
        const [[, ...long], [header, ...wide]] = [await cells('long'), await cells('wide')];
        const melted = wide.flatMap((row) =>
          row.flatMap((cell, at) => (at > 3 && cell ? `${header[at]} ${row[3]} ${cell}` : [])),
        );
        expect(melted.sort()).toEqual(long.map((row) => row.slice(3).join(' ')).sort());
        if (!latestOnly) expect(long).toHaveLength(first.length + second.length);
      }),
    );
  });

  it.each(['long', 'wide'])('streams a %s table with progress, and stops when cancelled', async (shape) => {
    const engine = await load({
      tfevents: Array.from({ length: 50_000 }, (_, step) => [step, 'loss', step, step / 4]),
    });
    const shares = [];
    const rows = await csv(engine, { shape }, (share) => shares.push(share));
    expect(rows.slice(1).every((row, step) => row.endsWith(`,${step},${step / 4}`))).toBe(true);
    expect(rows).toHaveLength(50_001);
    expect(shares.length).toBeGreaterThan(3);
    expect(shares).toEqual([...shares.slice(0, -1).sort(), 1]);
    const stop = new AbortController();
    await expect(csv(engine, { shape }, () => stop.abort(), stop.signal)).rejects.toThrow(/abort/);
  });
});

describe('a crash between a step and its evaluation', () => {
  // prettier-ignore
  const files = {
    'tfevents.1': [[1, 'loss', 4, 14], [1, 'val', 4, 14], [2, 'loss', 5, 15], [2, 'val', 5, 15], [3, 'loss', 6, 16]],
    'tfevents.2': [[7, 'loss', 5, 25], [7, 'val', 5, 25], [8, 'loss', 6, 26], [8, 'val', 6, 26]],
  };

  it('never puts two attempts in one wide row', async () => {
    const rows = await csv(await load(files), { shape: 'wide' });
    expect(rows.slice(1).map((row) => row.split(',').slice(3).join())).toEqual([
      '4,14,14',
      '5,15,15',
      '5,25,25',
      '6,16,',
      '6,26,26',
    ]);
  });
});

describe('a formula', () => {
  // prettier-ignore
  const KERAS = {
    'train/tfevents': [[1, 'loss', 0, 4], [2, 'loss', 1, 3], [2, 'loss-1', 1, 9]],
    'validation/tfevents': [[3, 'loss', 1, 5]],
  };

  it('has its values in the runs that it is drawn for, also from a run that is not exported', async () => {
    const engine = await load(KERAS);
    const options = {
      tags: [],
      formulas: ['"loss-1" * 2', 'train:loss - validation:loss', 'loss +'],
      runs: ['0:train'],
    };
    expect((await csv(engine, options)).slice(1)).toEqual([
      'train,,2,"""loss-1"" * 2",1,18',
      'train,,2,train:loss - validation:loss,1,-2',
    ]);
  });

  it('has a column after the tags, apart from a tag of the same text', async () => {
    expect(await csv(await load(KERAS), { shape: 'wide', formulas: ['loss-1'] })).toEqual([
      'run,rank,wall_time,step,loss,loss-1,(loss-1)',
      'train,,1,0,4,,3',
      'train,,2,1,3,9,2',
      'validation,,3,1,5,,4',
    ]);
  });

  it.each([
    ['a restart', [span(0, 10), span(5, 8)]],
    ['a start from the beginning', [span(0, 10), span(0, 6)]],
    ['a rollback in one file', [[...span(0, 30), ...span(20, 40)]]],
    ['passes', [[...span(0, 4), ...span(0, 4), ...span(0, 4)]]],
  ])('`loss * 1` is in every row what `loss` is, through %s', async (_, attempts) => {
    let count = 0;
    const plans = attempts.map((loss, index) => ({ at: 1000 * index, tags: { loss }, value: () => count++ }));
    const { engine } = await chartsOf(attemptFiles(plans));
    for (const latestOnly of [false, true]) {
      const [, ...plain] = await csv(engine, { shape: 'wide', latestOnly });
      const [, ...rows] = await csv(engine, { shape: 'wide', latestOnly, formulas: ['loss * 1'] });
      expect(rows).toEqual(plain.map((row) => `${row},${row.split(',').at(-1)}`));
    }
  });
});
