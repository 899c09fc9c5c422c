import * as v from 'valibot';
import { expect, it } from 'vitest';
import { viewSchema } from '../view/view';
import { storeView } from '../view/view-format';
import { viewOfBookmark } from './bookmark';

function changesOf(tail: string) {
  const { search, hash } = new URL(tail, 'http://board');
  const view = viewOfBookmark(search, hash);
  return view && storeView(v.parse(viewSchema, view));
}

it.each([
  ['/?tagFilter=loss#timeseries', { tagFilter: 'loss' }],
  ['/?smoothing=1&runFilter=a%7Cb', { runFilter: 'a|b', settings: { smoothing: 0.999 } }],
  ['/#scalars&regexInput=', { kind: 'scalar' }],
  [
    '/#scalars&regexInput=lr.+&_smoothingWeight=0.9',
    { kind: 'scalar', runFilter: 'lr.+', settings: { smoothing: 0.9 } },
  ],
  ['/?tagFilter=new#scalars&tagFilter=old', { kind: 'scalar', tagFilter: 'old' }],
  ['/?tagFilter=new#timeseries&tagFilter=old', { tagFilter: 'new' }],
  ['/#distributions', { kind: 'histogram', settings: { histogramView: 'bands' } }],
  ['/#hparams', { tab: 'runs' }],
  ['/?runColorGroup=regex%3Alr%3D(.*)%2F#timeseries', { grouping: { by: 'pattern', pattern: 'lr=(.*)/' } }],
  ['/?pinnedCards=[{"plugin":"scalars","tag":"a/b"}]#timeseries', { pins: ['scalar:a/b'] }],
  [`/#runSelectionState=${btoa('{"a":true,"b":false}')}`, { selection: { mode: 'except', runs: ['name:b'] } }],
  ['/?pinnedCards=[{&smoothing=x#timeseries&runSelectionState=%', {}],
])('opens %s', (tail, changes) => expect(changesOf(tail)).toEqual(changes));

it.each(['/', '/?logdir=x&tags=loss', '/?tagFilter=loss#view=2.abc', '/#vie'])(
  'leaves %s to the link’s reader',
  (tail) => expect(changesOf(tail)).toBeUndefined(),
);
