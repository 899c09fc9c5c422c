/** Where the focus may go if an element is removed: to what follows it, precedes it, or held it. */
function heirsOf({ nextElementSibling, previousElementSibling, parentElement }: Element): (Element | null)[] {
  // A dialog or a menu gives the focus back by itself, and a whole page is replaced from its top.
  if (parentElement === document.body) return [];
  if (parentElement?.parentElement === document.body) return [parentElement];
  return [nextElementSibling, previousElementSibling, parentElement];
}

/** A control may remove itself, as one that dismisses a message does. The keyboard's focus then stays nearby. */
export function keepFocus(): void {
  let path: { element: Element; heirs: (Element | null)[] }[] = [];
  const removals = new MutationObserver(() => {
    if (path[0].element.isConnected) return;
    removals.disconnect();
    for (const heir of path.findLast(({ element }) => !element.isConnected)?.heirs ?? []) {
      if (heir instanceof HTMLElement && heir.isConnected && document.activeElement === document.body)
        focusRegion(heir.querySelector<HTMLElement>(':scope.pattern > input') ?? heir);
    }
  });
  document.addEventListener('pointerdown', () => removals.disconnect(), true);
  document.addEventListener('focusin', (event) => {
    removals.disconnect();
    const elements = event.composedPath().filter((target) => target instanceof Element);
    path = elements.map((element) => ({ element, heirs: heirsOf(element) }));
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
