/** Where the focus may go if an element is removed: its next sibling, its previous one, or its parent. */
function fallbacksOf({ nextElementSibling, previousElementSibling, parentElement }: Element): (Element | null)[] {
  // A dialog or a menu gives the focus back by itself, and a whole page is replaced from its top.
  if (parentElement === document.body) return [];
  if (parentElement?.parentElement === document.body) return [parentElement];
  return [nextElementSibling, previousElementSibling, parentElement];
}

/** A control may remove itself, as one that dismisses a message does. The keyboard's focus then stays nearby. */
export function keepFocus(): void {
  let path: { element: Element; fallbacks: (Element | null)[] }[] = [];
  const removals = new MutationObserver(() => {
    if (path[0].element.isConnected) return;
    removals.disconnect();
    for (const fallback of path.findLast(({ element }) => !element.isConnected)?.fallbacks ?? []) {
      if (fallback instanceof HTMLElement && fallback.isConnected && document.activeElement === document.body)
        focusRegion(fallback.querySelector<HTMLElement>(':scope.pattern > input') ?? fallback);
    }
  });
  document.addEventListener('pointerdown', () => removals.disconnect(), true);
  document.addEventListener('focusin', (event) => {
    removals.disconnect();
    const elements = event.composedPath().filter((target) => target instanceof Element);
    path = elements.map((element) => ({ element, fallbacks: fallbacksOf(element) }));
    if (elements[0]?.matches(':focus-visible')) removals.observe(document.body, { childList: true, subtree: true });
  });
}

/** Focuses an element even if it is no control, so that the next Tab goes to the first control in it. */
export function focusRegion(region: HTMLElement): void {
  if (region.tabIndex < 0 && !region.hasAttribute('tabindex')) {
    region.tabIndex = -1;
    region.addEventListener('blur', () => region.removeAttribute('tabindex'), { once: true });
  }
  region.focus({ preventScroll: true });
}
