import { beforeEach, expect, it } from 'vitest';
import { scalarLog } from '../../format/testing/write-log';
import { modelOf } from '../../model/testing/model-of';
import { selectSettings, selectVisibleRuns } from '../selectors/runs';
import { updateView, useStore } from '../store';
import { showFinding } from './evidence';
import { setPageSettings, setTagFilter } from './view-actions';

const log = scalarLog([0, 1], { 'time/get': () => 1, 'loss/train': () => 1 });
const { catalog } = modelOf(Object.fromEntries([0, 1, 2, 3].map((rank) => [`gpu_${rank}/tfevents`, log])));
const findingOf = (rank, view = { mode: 'overlay' }, kind = 'outlier') => ({
  kind,
  groupId: '0:gpu_*',
  ranks: [rank],
  runs: [`0:gpu_${rank}`],
  tags: ['time/get'],
  step: 50,
  view,
});
const view = () => useStore.getState().view;
const visible = () => [...selectVisibleRuns(useStore.getState())].map((id) => Number(id.at(-1)));
const settings = () => selectSettings(useStore.getState(), 'scalar:time/get');

beforeEach(() => useStore.setState({ ...useStore.getInitialState(), catalog }, true));

it('keeps the choices that do not hide the evidence', () => {
  const choices = {
    runFilter: 'gpu',
    kind: 'scalar',
    spotlight: ['0:gpu_0'],
    settings: { mode: 'heatmap', smoothing: 0.6, isLogY: true },
    zoom: { axis: 'step', range: [10, 90] },
  };
  const openSections = { 'group:loss': false, 'group:time': false };
  updateView({ ...choices, openSections, selection: { mode: 'except', runs: ['0:gpu_1', '0:gpu_2'] } });
  showFinding(findingOf(2));
  expect(view()).toMatchObject({ ...choices, tagFilter: '^(time/get)$', spotlight: ['0:gpu_0', '0:gpu_2'] });
  expect(view().openSections).toEqual({ 'group:loss': false });
  expect(settings()).toMatchObject(choices.settings);
  expect(visible()).toEqual([0, 2, 3]);
});

it('leaves hidden what a run filter hid, but for the blamed rank', () => {
  updateView({ runFilter: 'gpu_[01]' });
  showFinding(findingOf(2));
  expect(visible()).toEqual([0, 1, 2]);
});

it('brings back the group if nothing is left to compare with', () => {
  updateView({ selection: { mode: 'only', runs: ['0:gpu_2'] } });
  showFinding(findingOf(2));
  expect(visible()).toEqual([0, 1, 2, 3]);
});

it('sets aside what would hide the evidence, until the tag filter changes', () => {
  const own = { mode: 'band', x: 'elapsed', smoothing: 0.9, ignoresOutliers: true };
  updateView({ settings: own, panels: { 'scalar:time/get': { yMax: 2 } } });
  showFinding(findingOf(2, { mode: 'overlay', steps: [20, 80] }, 'spike'));
  expect(settings()).toMatchObject({ mode: 'band', x: 'step', smoothing: 0, ignoresOutliers: false });
  expect(settings().yMax).toBeUndefined();
  setTagFilter('');
  expect(settings()).toMatchObject({ ...own, yMax: 2 });
});

it('gives way to a setting that the user changes meanwhile', () => {
  showFinding(findingOf(2, { mode: 'difference' }, 'drift'));
  expect(settings().mode).toBe('difference');
  setPageSettings({ mode: 'overlay' });
  expect(settings().mode).toBe('overlay');
});

it('moves the spotlight on from one finding to the next', () => {
  useStore.setState({ findings: [findingOf(1), findingOf(2)] });
  showFinding(findingOf(1));
  showFinding(findingOf(2));
  expect(view().spotlight).toEqual(['0:gpu_2']);
});
