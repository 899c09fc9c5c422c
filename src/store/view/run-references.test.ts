import { describe, expect, it } from 'vitest';
import { EMPTY_CATALOG } from '../../model/catalog';
import { decodeFragment, encodeFragment } from '../location/link';
import { byName, withIdsForNames, withoutPlaces, withOwnPlaces, withSharedPlaces } from './run-references';
import { openSavedView, parseViewFile } from './saved-views';
import { DEFAULT_VIEW } from './view';

/** Refers to the run `a`, the run `b` and the group `job` in every way that a view can. */
const viewOf = (a, b, job, rest = {}) => ({
  ...DEFAULT_VIEW,
  selection: { mode: 'only', runs: [a, b] },
  spotlight: [b],
  runStyles: [{ run: a, label: 'chief', color: '#123456' }],
  settings: { reference: a },
  panels: { 'scalar:loss': { reference: b }, 'text:config': { against: { run: a } } },
  ranksTab: { runs: [a] },
  dismissedFindings: [`spike 1,2 ${job}`],
  ...rest,
});
/** With `a` and `job` in the logdir at one place, and `b` in that at another. */
const placed = (first, second, rest) => viewOf(`${first}:gpu_0`, `${second}:lr 0.1:x`, `${first}:gpu_*`, rest);
const logdirs = (places) => Object.entries(places).map(([name, place]) => ({ name, place }));

describe('version 2', () => {
  // People have links and files like these two. Never edit them: a change of format needs an upgrade that opens them.
  const LINK_2 =
    '#view=2.6uJye2WQz07DMAyHX6UyN1Shdvw55AE4coHbhFCaupk1N6niTNpU9d1xOhBjO9r5_OVnzyDI6DLFAGaGMfYIBmLgE9SQDkHAbKExfjp8NdppDaeqeWjNET6XGmSKmcnvcqEu39bZ93xiLIK5VKr987DtkLXjdoSD1i5yTFrftZvHp-cXWNQgmDMFrwKdxwETBlfC_Vr0_8kG5BUQZ9kmw1Fu-ItcOpLxmI2LYSBfQOstBdH81xmXReGeZCQR7F8p9OcsW12a9li19aY6s_frujbs5cN2P6J_ZyuX4uh7Sm92XA8CHQ4xoS5uh4xJiW8';
  const FILE_2 =
    '{"format":"rankboard-view","version":2,"name":"Two jobs","view":{"selection":{"mode":"only","runs":["0:gpu_0","1:lr 0.1:x"]},"spotlight":["1:lr 0.1:x"],"runStyles":[{"run":"0:gpu_0","label":"chief","color":"#123456"}],"settings":{"reference":"0:gpu_0"},"panels":{"scalar:loss":{"reference":"1:lr 0.1:x"},"text:config":{"against":{"run":"0:gpu_0"}}},"dismissedFindings":["spike 1,2 0:gpu_*"],"ranksTab":{"runs":["0:gpu_0"]},"logdirNames":["before","after"]}}';
  const view = placed(0, 1, { logdirNames: ['before', 'after'] });

  it('opens from a link', () => expect(decodeFragment(LINK_2)).toEqual({ view }));
  it('opens from a file', () => expect(openSavedView(parseViewFile('two.json', FILE_2).saved)).toEqual({ view }));
});

describe('a shared view', () => {
  it('counts its places from 0, in the order of its link, and names them', () => {
    const shared = withSharedPlaces(placed(4, 2), logdirs({ before: 4, after: 2 }));
    expect(shared).toEqual(placed(0, 1, { logdirNames: ['before', 'after'] }));
  });

  it('names no logdir where it has one, or says nothing of runs', () => {
    expect(withSharedPlaces(placed(3, 3), logdirs({ job: 3 }))).toEqual(placed(0, 0));
    expect(encodeFragment(withSharedPlaces(DEFAULT_VIEW, logdirs({ a: 0, b: 1 })))).toBe('');
  });

  it('keeps what it says of a logdir that has not been opened yet', () => {
    const view = placed(0, 1, { logdirNames: ['before', 'after'] });
    expect(withSharedPlaces(view, logdirs({ after: 1 }))).toEqual(placed(1, 0, { logdirNames: ['after', 'before'] }));
  });

  it.each([
    ['the logdirs of its link, whatever their names', [5, 3], { after: 5, before: 3 }, [5, 3]],
    ['open logdirs by name', [], { after: 0, before: 1 }, [1, 0]],
    ['open logdirs of other names in order', [], { x: 2, y: 7 }, [2, 7]],
    ['a name first, and what is left after', [], { after: 0, x: 1 }, [1, 0]],
    ['free places, for logdirs to come', [], { after: 0 }, [1, 0]],
  ])('goes to %s', (_, fixed, open, [first, second]) => {
    const own = withOwnPlaces(placed(0, 1, { logdirNames: ['before', 'after'] }), fixed, logdirs(open));
    expect({ ...own, logdirNames: [] }).toEqual(placed(first, second));
    expect([own.logdirNames[first], own.logdirNames[second]]).toEqual(['before', 'after']);
  });

  it('may name any place without costing more', () => {
    expect(withOwnPlaces(placed(4e9, 9e9), [], [])).toEqual(placed(0, 1));
  });
});

describe('closing a logdir', () => {
  it('takes out what was said of it, and nothing else', () => {
    expect(withoutPlaces(placed(0, 1), (place) => place === 0)).toEqual({
      ...DEFAULT_VIEW,
      selection: { mode: 'only', runs: ['1:lr 0.1:x'] },
      spotlight: ['1:lr 0.1:x'],
      settings: { reference: '' },
      panels: { 'scalar:loss': { reference: '1:lr 0.1:x' }, 'text:config': { against: {} } },
    });
  });

  it('gives up a choice of only its runs, but not a choice of none', () => {
    const after = (runs) => withoutPlaces({ ...DEFAULT_VIEW, selection: { mode: 'only', runs } }, () => true).selection;
    expect([after(['0:a']), after([])]).toEqual([DEFAULT_VIEW.selection, { mode: 'only', runs: [] }]);
  });
});

describe('the names of version 1', () => {
  const named = viewOf(...['before/gpu_0', 'after/lr 0.1:x', 'before/gpu_*'].map(byName));
  const first = { id: '1:gpu_0', name: 'before/gpu_0', logdir: 'before', hparams: [] };
  const second = { id: '0:lr 0.1:x', name: 'after/lr 0.1:x', logdir: 'after', hparams: [] };
  const groups = [{ id: '1:gpu_*', name: 'before/gpu_*', members: [{ run: first.id, rank: 0 }] }];

  it('become the ids of the runs and groups that have them', () => {
    expect(withIdsForNames(named, { ...EMPTY_CATALOG, runs: [first, second], groups })).toEqual(placed(1, 0));
  });

  it('wait for their runs, while only one of two logdirs has been listed', () => {
    const early = withIdsForNames(named, { ...EMPTY_CATALOG, runs: [{ ...second, name: 'lr 0.1:x' }] });
    expect(early.selection.runs).toEqual([byName('before/gpu_0'), second.id]);
    expect(withIdsForNames(early, { ...EMPTY_CATALOG, runs: [first, second], groups })).toEqual(placed(1, 0));
  });

  it('leave the very same view where no run has them', () => {
    expect(withIdsForNames(named, EMPTY_CATALOG)).toBe(named);
  });
});
