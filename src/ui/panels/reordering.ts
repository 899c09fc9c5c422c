import type { ComponentProps } from 'react';
import { useStore } from '../../store/store';
import { movePin } from '../../store/view/view-actions';

const DRAGGED_PANEL = 'application/x-rankboard-panel';

/** For the head of a card on the dashboard. */
export function dragProps(id: string): ComponentProps<'div'> {
  return { draggable: true, onDragStart: (event) => event.dataTransfer.setData(DRAGGED_PANEL, id) };
}

/** For the card itself. */
export function dropProps(id: string): ComponentProps<'figure'> {
  return {
    onDragOver: (event) => event.dataTransfer.types.includes(DRAGGED_PANEL) && event.preventDefault(),
    onDrop(event) {
      const dragged = event.dataTransfer.getData(DRAGGED_PANEL);
      if (dragged) movePin(dragged, useStore.getState().view.pins.indexOf(id));
    },
  };
}
