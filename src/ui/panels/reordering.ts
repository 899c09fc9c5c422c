import type { ComponentProps } from 'react';
import { useStore } from '../../store/store';
import { movePin } from '../../store/view/view-actions';

const DRAGGED_PANEL = 'application/x-rankboard-panel';

/** Makes the head of a card on the dashboard a handle to drag it by. */
export function dragProps(id: string): ComponentProps<'div'> {
  return { draggable: true, onDragStart: (event) => event.dataTransfer.setData(DRAGGED_PANEL, id) };
}

/** Lets a dragged card be dropped on this one, to take its position. */
export function dropProps(id: string): ComponentProps<'figure'> {
  return {
    onDragOver: (event) => event.dataTransfer.types.includes(DRAGGED_PANEL) && event.preventDefault(),
    onDrop(event) {
      const dragged = event.dataTransfer.getData(DRAGGED_PANEL);
      if (dragged) movePin(dragged, useStore.getState().view.pins.indexOf(id));
    },
  };
}
