import type { ReactNode } from 'react';
import { create } from 'zustand';

type Render = (close: () => void) => ReactNode;

const useDialog = create<{ render?: Render }>(() => ({}));
const close = (): void => useDialog.setState({ render: undefined });

/** Opens a dialog that outlives the menu or the scrolled-away card that asked for it. */
export function showDialog(render: Render): void {
  useDialog.setState({ render });
}

export function DialogOutlet(): ReactNode {
  return useDialog().render?.(close);
}
