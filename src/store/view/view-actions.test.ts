import { beforeEach, expect, it } from 'vitest';
import { updateView, useStore } from '../store';
import { addCustomChart, setPanelSettings, setZoom, togglePin, undoZoom } from './view-actions';

const view = () => useStore.getState().view;
const zoom = { axis: 'step', range: [1, 2] } as const;

beforeEach(() => useStore.setState(useStore.getInitialState(), true));

it('undoes a zoom without bringing back settings that were removed since', () => {
  setPanelSettings('scalar:loss', { isLogY: true });
  setZoom(zoom);
  setPanelSettings('scalar:loss', { isLogY: undefined });
  undoZoom();
  expect(view().zoom).toBeUndefined();
  expect(view().panels).toEqual({});
});

it('undoes the reset of a panel’s own zoom', () => {
  setZoom(zoom, 'scalar:loss');
  setZoom(undefined, 'scalar:loss');
  undoZoom();
  expect(view().panels).toEqual({ 'scalar:loss': { zoom } });
});

it('leaves full screen when the chart in it is deleted', () => {
  const id = addCustomChart({ tags: ['loss'], pattern: '', formulas: [] });
  updateView({ fullScreen: id });
  togglePin(id);
  expect(view().fullScreen).toBeUndefined();
});
