import { escapePattern } from '../../model/pattern';

/** Finds the words as typed, in either case. */
export function searchPattern(words: string): RegExp {
  return new RegExp(escapePattern(words), 'gi');
}
