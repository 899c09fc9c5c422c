import { Fragment, useEffect } from 'react';
import { flushSync } from 'react-dom';
import { updateView, useStore } from '../../store/store';
import { undoZoom } from '../../store/view/view-actions';
import { Dialog, showDialog } from '../controls/overlays';
import { inTurn } from '../hooks/turns';
import { TAG_FILTER_ID } from './toolbar/Toolbar';

const SHORTCUTS: Record<string, [keys: string, action: string][]> = {
  Anywhere: [
    ['/', 'Filter tags'],
    ['?', 'List the shortcuts'],
    ['Ctrl Z', 'Undo a zoom'],
  ],
  'In a focused chart': [
    ['← →', 'Move the cursor; with Shift, by ten points'],
    ['Enter', 'Pin the step under the cursor'],
    ['+ −', 'Zoom in and out'],
    ['[ ]', 'Pan'],
    ['0', 'Reset the zoom'],
  ],
  'With the pointer': [
    ['Drag', 'Zoom'],
    ['Shift drag', 'Pan'],
    ['Ctrl wheel', 'Zoom around the pointer, as a pinch does'],
    ['Double-click', 'Reset the zoom'],
    ['Click', 'Pin a step: images and histograms move to it'],
    ['Alt click', 'Show only that run, or all again'],
  ],
};

export function showShortcuts(): void {
  showDialog((close) => (
    <Dialog title="Shortcuts" onClose={close}>
      {Object.entries(SHORTCUTS).map(([where, rows]) => (
        <section key={where} className="stack">
          <h3>{where}</h3>
          <dl className="shortcuts">
            {rows.map(([keys, action]) => (
              <Fragment key={keys}>
                <dt>
                  {keys.split(' ').map((key) => (
                    <kbd key={key}>{key}</kbd>
                  ))}
                </dt>
                <dd>{action}</dd>
              </Fragment>
            ))}
          </dl>
        </section>
      ))}
    </Dialog>
  ));
}

function onKeyDown(event: KeyboardEvent): void {
  const isTyping =
    event.target instanceof Element && event.target.matches('textarea, input:not([type=checkbox], [type=range])');
  const hasModifier = event.ctrlKey || event.metaKey;
  if (isTyping || event.defaultPrevented) return;
  if (event.key === 'z' && hasModifier) undoZoom();
  else if (hasModifier || document.querySelector('.dialog')) return;
  else if (event.key === '?') showShortcuts();
  else if (event.key === '/') focusTagFilter();
  else return;
  event.preventDefault();
}

function focusTagFilter(): void {
  const focus = (): void => {
    const input = document.querySelector<HTMLInputElement>(`#${TAG_FILTER_ID}`);
    input?.select();
    input?.focus();
  };
  if (['charts', 'ranks'].includes(useStore.getState().view.tab)) return focus();
  flushSync(() => updateView({ tab: 'charts' }));
  // The tab's content has just joined the queue of `inTurn`, so the field exists by the turn after it.
  inTurn(focus);
}

export function useShortcuts(): void {
  useEffect(() => {
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
}
