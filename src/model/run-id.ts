/**
 * A run's identity is `PLACE:PATH`: its logdir's place among those open, and its path in that logdir. Unlike the name
 * shown, it stays when other logdirs open and close. A group of runs within one logdir has an id of the same form.
 */
export function idAt(place: number, path: string): string {
  return `${place}:${path}`;
}

/** Undefined for an id that belongs to no one logdir. */
export function partsOfId(id: string): { place: number; path: string } | undefined {
  const [, place, path] = /^(\d+):(.*)$/s.exec(id) ?? [];
  return place === undefined ? undefined : { place: Number(place), path };
}
