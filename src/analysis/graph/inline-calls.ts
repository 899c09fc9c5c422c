import {
  type GraphFunction,
  type GraphNode,
  MAX_NAME_LENGTH,
  type Pausing,
  type WrittenNodes,
} from '../../format/graph/graph';
import { withinScope } from '../../format/graph/graph-def';
import { LIMITS } from '../../format/limits';

// In TensorFlow 2 much of a model is in functions. Each call becomes a scope that holds a copy of the function's nodes.

/** The scope of the functions that nothing calls. */
export const UNCALLED = 'Uncalled functions';

const MAX_CALL_DEPTH = 16;

/** These hand their last inputs to the function, and give its results. Others, such as a dataset's map, call it later. */
const PASSES_INPUTS = /^(Stateful)?PartitionedCall$|^(Stateless)?(While|If|Case)$/;

export function* withCallsInlined(written: WrittenNodes): Pausing<WrittenNodes> {
  const { functions } = written;
  if (functions.size === 0) return written;
  const nodes: GraphNode[] = [];
  const uncalled = new Map(functions);
  const weights = new Map([...functions].map(([name, own]) => [name, weightOf(own.nodes) + own.returns.length]));
  let room = LIMITS.graphNodes + LIMITS.graphEdges / 4 - weightOf(written.nodes);
  let closedCalls = 0;

  function* add(node: GraphNode, writtenName: string, callers: string[]): Pausing<void> {
    const isDirect = functions.has(node.op);
    const calls = isDirect ? [['', node.op]] : (node.calls ?? []);
    const passed =
      isDirect || PASSES_INPUTS.test(node.op) ? node.inputs.filter(({ isControl }) => !isControl) : undefined;
    const results: GraphNode['inputs'] = [];
    let taken = 0;
    for (const [at, [attribute, name]] of calls.entries()) {
      const known = functions.get(name);
      if (!known) continue;
      uncalled.delete(name);
      const weight = 1 + (weights.get(name) ?? 0);
      const isTooDeep =
        callers.includes(name) || callers.length >= MAX_CALL_DEPTH || node.name.length > MAX_NAME_LENGTH;
      if (isTooDeep || weight > room) {
        closedCalls++;
        continue;
      }
      room -= weight;
      const called = withoutScope(known, writtenName);
      const branch = attribute === 'branches' ? `branch_${at}` : attribute;
      const scope = calls.length > 1 ? `${node.name}/${branch}` : node.name;
      const given = passed?.slice(Math.max(0, passed.length - called.argumentCount)) ?? [];
      taken = Math.max(taken, given.length);
      for (const [place, inner] of called.nodes.entries()) {
        const copy = withinScope(scope, inner);
        const fed = place < given.length ? { ...copy, inputs: [given[place]] } : copy;
        yield* add(fed, known.nodes[place].name, [...callers, name]);
      }
      if (passed) for (const result of called.returns) results.push({ ...result, name: `${scope}/${result.name}` });
    }
    const handedOn = new Set(passed?.slice(passed.length - taken));
    const inputs = [...node.inputs.filter((input) => !handedOn.has(input)), ...results];
    nodes.push({ ...node, inputs });
    yield;
  }

  for (const node of written.nodes) yield* add(node, node.name, []);
  for (const [name, own] of uncalled)
    for (const node of own.nodes) yield* add(withinScope(`${UNCALLED}/${name}`, node), node.name, [name]);
  const closed = `Calls that do not open, because they recur or the graph would grow too large: ${closedCalls}.`;
  return { ...written, nodes, problems: closedCalls > 0 ? [...written.problems, closed] : written.problems };
}

/** The body of a loop repeats its caller's name in all of its own. */
function withoutScope(called: GraphFunction, scope: string): GraphFunction {
  const shortened = <Named extends { name: string }>(named: Named): Named =>
    named.name.startsWith(`${scope}/`) ? { ...named, name: named.name.slice(scope.length + 1) } : named;
  const nodes = called.nodes.map((node) => ({ ...shortened(node), inputs: node.inputs.map(shortened) }));
  const staysDistinct = new Set(nodes.map(({ name }) => name)).size === nodes.length;
  return staysDistinct ? { ...called, nodes, returns: called.returns.map(shortened) } : called;
}

const weightOf = (nodes: readonly GraphNode[]): number => nodes.reduce((sum, { inputs }) => sum + 1 + inputs.length, 0);
