import { gzipSync, zipSync } from 'fflate';
import { packTar } from 'modern-tar';
import { describe, expect, it } from 'vitest';
import { scalarLog, span } from '../../format/testing/write-log';
import { droppedSource } from '../../sources/local/dropped';
import { openBytes } from '../../sources/open-bytes';
import { Engine } from '../engine';
import { inThreadParser, ParserPool } from '../ingest/parser-pool';
import { findOnce } from './search';

const E = 'events.out.tfevents.1700000000.box';
const logOf = (steps = 300) => scalarLog(span(0, steps), { loss: (step) => 1 / (1 + step) });
const job = (ranks, nameOf = (rank) => `gpu_${rank}/${E}`) =>
  Object.fromEntries(ranks.map((rank) => [nameOf(rank), logOf()]));
const tarOf = (files) =>
  packTar(Object.entries(files).map(([name, body]) => ({ header: { name, size: body.length }, body })));
const cutTo = (share, bytes) => bytes.slice(0, Math.floor(share * bytes.length));
const unreadable = (path) => ({ failures: [{ path, failure: { kind: 'unreadable', cause: '', cure: '' } }] });

async function openAll(...drops) {
  const engine = new Engine({ pool: new ParserPool([inThreadParser(openBytes)]), openBytes });
  for (const { files, lacks, name = 'logs', areLoose = false } of drops) {
    const list = async () => Object.entries(files).map(([path, bytes]) => ({ path, file: new File([bytes], path) }));
    await engine.open(droppedSource({ name, areLoose, list, lacks: () => lacks })).loaded;
  }
  const findings = (await findOnce(engine.dataset)).map(({ kind, ranks }) => `${kind} ${ranks}`);
  return { jobs: engine.dataset.groups.map(({ name, members }) => `${members.length} ${name}`), findings };
}
const alone = (name, bytes) => ({ name, files: { [name]: bytes }, areLoose: true });

describe('no finding comes from', () => {
  it('the ranks that are cut or lost in an archive', async () => {
    const tar = cutTo(0.7, await tarOf(job([0, 1, 4, 5, 3, 2].slice())));
    expect(await openAll(alone('job.tar', tar))).toEqual({ jobs: ['5 gpu_*'], findings: [] });
    expect(await openAll({ files: { 'old/job.tar': tar } })).toEqual({ jobs: ['5 old/job/gpu_*'], findings: [] });
  });

  it('a cut gzipped log', async () => {
    const files = { ...job([0, 1, 3]), [`gpu_2/${E}.gz`]: cutTo(0.5, gzipSync(logOf())) };
    expect(await openAll({ files })).toEqual({ jobs: ['4 gpu_*'], findings: [] });
  });

  it.each([0.5, 0.001])('one rank’s archive, cut to %f', async (share) => {
    const zipOf = (rank) => cutTo(rank === 2 ? share : 1, zipSync(job([rank]), { level: 0 }));
    const jobs = [share > 0.1 ? '4 gpu_*' : '3 gpu_*'];
    const archives = [0, 1, 2, 3].map((rank) => [`gpu_${rank}.zip`, zipOf(rank)]);
    expect(await openAll(...archives.map(([name, bytes]) => alone(name, bytes)))).toEqual({ jobs, findings: [] });
    expect(await openAll({ files: Object.fromEntries(archives) })).toEqual({ jobs, findings: [] });
  });

  it('an unreadable folder', async () => {
    const files = { ...job([0, 1, 3]), ...job([0, 1, 3], (rank) => `gpu_${rank}/eval/${E}`) };
    expect((await openAll({ files, lacks: unreadable('gpu_2') })).findings).toEqual([]);
  });
});

it('still finds what is wrong with the other ranks', async () => {
  const files = { ...job([0, 1, 5, 6, 7]), [`gpu_4/${E}`]: logOf(100) };
  const expected = ['ends-early 4', 'missing-rank 3'];
  expect((await openAll({ files, lacks: unreadable('gpu_2') })).findings).toEqual(expected);
  const beside = {
    ...files,
    'gpu_4/model.zip': Uint8Array.of(1),
    'gpu_2.zip': cutTo(0.5, zipSync(job([2]), { level: 0 })),
  };
  expect((await openAll({ files: beside })).findings).toEqual(expected);
});
