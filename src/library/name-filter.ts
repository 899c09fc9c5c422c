import { compilePattern, describePatternProblem, escapePattern } from '../model/pattern';
import type { NameFilter } from './types';

export interface CompiledFilter {
  test(name: string): boolean;
  /** A pattern for the loader that takes in at least the same names, where there is one. */
  pattern?: string;
}

export function compileFilter(option: string, filter: NameFilter | undefined): CompiledFilter {
  if (filter === undefined) return { test: () => true };
  if (typeof filter === 'string') {
    const { pattern, problem } = compilePattern(filter);
    if (problem) throw new SyntaxError(`The pattern for “${option}” is not valid. ${describePatternProblem(problem)}`);
    return { test: pattern.test, pattern: filter };
  }
  // Unlike `test`, `search` keeps no state between calls on a global expression.
  if (filter instanceof RegExp) return { test: (name) => name.search(filter) >= 0 };
  if (!Array.isArray(filter)) throw new TypeError(`“${option}” must be a pattern or a list of names.`);
  const names = new Set<string>(filter);
  const pattern = [...names].map(escapePattern).join('|');
  return { test: (name) => names.has(name), pattern: compilePattern(pattern).problem ? undefined : pattern };
}
