import { deepStrictEqual, ok } from 'node:assert';
import fc from 'fast-check';
import * as v from 'valibot';
import { it } from 'vitest';
import { idAt } from '../../model/run-id';
import { openSavedView, parseViewFile, toSavedView } from '../view/saved-views';
import { DEFAULT_VIEW, RANK_MODES, viewSchema } from '../view/view';
import { restoreView, VIEW_VERSION } from '../view/view-format';
import { decodeFragment, encodeFragment } from './link';

const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('__proto__', '\ud800', '\uFEFF', '#%&"\\\r\n'));
const texts = fc.uniqueArray(text, { maxLength: 3 });
const runIds = texts.map((paths) => paths.map((path) => idAt(0, path)));
/** JSON has no negative zero, and no view depends on one. */
const number = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true });
const axis = fc.oneof(
  fc.constantFrom('step', 'clock'),
  text.map((tag) => `tag:${tag}`),
);
const range = fc.uniqueArray(number, { minLength: 2, maxLength: 2 }).map((ends) => ends.sort((a, b) => a - b));
const settings = {
  mode: fc.constantFrom(...RANK_MODES),
  x: axis,
  smoothing: fc.double({ min: 0, max: 0.999, noNaN: true }),
};
const anyView = some({
  tagFilter: text,
  selection: fc.record({ mode: fc.constantFrom('only', 'except'), runs: runIds }),
  grouping: fc.record({ by: fc.constant('pattern'), pattern: text }),
  settings: some(settings),
  panels: fc.dictionary(
    text.map((tag) => `scalar:${tag}`),
    some({ ...settings, title: text, yMin: number }),
    { maxKeys: 2 },
  ),
  zoom: fc.record({ axis, range }),
  pinnedStep: number,
  customCharts: fc.array(fc.record({ id: text, tags: texts, formulas: texts }), { maxLength: 2 }),
  isLive: fc.boolean(),
}).map((fields) => v.parse(viewSchema, fields));

it('gives back any view from its link and from its file', () => {
  fc.assert(
    fc.property(anyView, (view) => {
      deepStrictEqual(decodeFragment(new URL(`https://localhost/#${encodeFragment(view)}`).hash), { view });
      const { saved } = parseViewFile('a.json', JSON.stringify(toSavedView('a', view)));
      deepStrictEqual(openSavedView(saved), { view });
    }),
  );
});

it('never opens an altered link as another view', () => {
  fc.assert(
    fc.property(anyView, fc.nat(), fc.nat(3), fc.string({ maxLength: 3 }), (fields, place, removed, inserted) => {
      const view = { ...fields, tab: 'runs' };
      const link = encodeFragment(view);
      const at = place % link.length;
      const restored = decodeFragment(link.slice(0, at) + inserted + link.slice(at + removed));
      if (!restored.problem) deepStrictEqual(restored.view, view);
    }),
  );
});

it('makes a whole view of any JSON, or refuses it', () => {
  const key = fc.constantFrom(...Object.keys(viewSchema.entries), '__proto__', 'constructor');
  fc.assert(
    fc.property(fc.dictionary(key, fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 }), (stored) => {
      const { view, problem } = restoreView(VIEW_VERSION, stored);
      if (problem) return deepStrictEqual(problem, 'garbled');
      ok(Object.keys(DEFAULT_VIEW).every((field) => field in view));
      deepStrictEqual(JSON.stringify(decodeFragment(encodeFragment(view))), JSON.stringify({ view }));
    }),
  );
});

it('opens a view that a script wrote as JSON, and calls a cut one garbled', () => {
  const fragment = `#view=2.${encodeURIComponent('{"tagFilter":"a b%","chartsAlone":[]}')}`;
  deepStrictEqual(decodeFragment(fragment), { view: { ...DEFAULT_VIEW, tagFilter: 'a b%', chartsAlone: [] } });
  deepStrictEqual(decodeFragment(fragment.slice(0, -2)), { problem: 'garbled' });
});
