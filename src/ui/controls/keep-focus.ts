/**
 * A control may remove itself, as one that dismisses a message does. The keyboard's focus then goes to the nearest
 * element around it that is left, and not back to the top of the page.
 */
export function keepFocus(): void {
  let path: HTMLElement[] = [];
  const removals = new MutationObserver(() => {
    if (path[0].isConnected) return;
    removals.disconnect();
    const around = path.find(({ isConnected }) => isConnected);
    if (around && around !== document.body && document.activeElement === document.body) focusRegion(around);
  });
  document.addEventListener('pointerdown', () => removals.disconnect(), true);
  document.addEventListener('focusin', (event) => {
    removals.disconnect();
    path = event.composedPath().filter((target) => target instanceof HTMLElement);
    if (path[0]?.matches(':focus-visible')) removals.observe(document.body, { childList: true, subtree: true });
  });
}

/** Focuses an element that is no control, so that the next Tab goes to the first control in it. */
export function focusRegion(region: HTMLElement): void {
  if (!region.hasAttribute('tabindex')) {
    region.tabIndex = -1;
    region.addEventListener('blur', () => region.removeAttribute('tabindex'), { once: true });
  }
  region.focus({ preventScroll: true });
}
