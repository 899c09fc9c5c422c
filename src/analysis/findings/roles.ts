import { LRUCache } from 'lru-cache';

// Guesses from a tag's name what it measures: `perf/tokens_per_sec` is a throughput, and `val/loss` a held-out loss.

/**
 * `contested` is a reward, or the loss of an agent or a GAN, which need not fall. `rate` is the learning rate, and
 * `workload` a size such as the batch's. `other` is recognised, but of no use to any detector.
 */
export type Role =
  | 'loss'
  | 'held-out loss'
  | 'contested'
  | 'gradient'
  | 'rate'
  | 'workload'
  | 'counter'
  | 'throughput'
  | 'time'
  | 'wait'
  | 'memory'
  | 'other'
  | 'unknown';

/** Matches any of the space-separated patterns as whole words. Within a pattern, `_` stands for a space. */
const anyOf = (words: string): RegExp =>
  new RegExp(` (?:${words.trim().split(/\s+/).join('|').replaceAll('_', ' ')}) `);

const LOSS = anyOf('loss(es)? nll xent ce cross_?entropy cost objective mse rmse mae bpc bpb ppl perplexity criterion');
const HELD_OUT = anyOf('val valid validation eval evaluation test dev holdout held_?out');
/** The losses of players in a game, and of agents that make their own data, need not fall. */
const PLAYER = anyOf(
  'g d gen generator dis disc discriminator critic actor adv adversarial gan policy value vf pg qf? td',
);

/** The first that matches decides. */
const HINTS: [Role, RegExp][] = [
  [
    'contested',
    anyOf(
      'episodes? episodic ep_rew rollout returns? rewards?(?!_(chosen|rejected|margins|accuracies)) err_?[dg] [dg]_?loss',
    ),
  ],
  [
    'other',
    anyOf('loss_scale timers_.*throughput scaler eta remaining retries ooms free available util utilization bandwidth'),
  ],
  ['rate', anyOf('lr learning_?rate')],
  [
    'throughput',
    anyOf(
      'throughput speed [twsfiu]ps mfu [tg]?flops per_(s|secs?|second) global_step_sec (samples|tokens|toks?|examples|images|imgs?|words|frames|steps|batches|it)_(s|sec)',
    ),
  ],
  ['memory', anyOf('mem memory rss vram ram hbm heap allocated reserved [gm]i?b')],
  [
    'counter',
    anyOf('consumed seen elapsed(?!_.*per) uptime runtime wall_?(time|clock) (total|num|n)_(tokens|samples|steps)'),
  ],
  ['loss', anyOf('loss(?!_(.*_)?(times?|ms|s|secs?|seconds|weight|coef)_)(?<!(times?|timers?|grad)_.*)')],
  ['wait', anyOf('wait waiting idle sync barrier all_?reduce all_?gather reduce_scatter comms? communication nccl')],
  [
    'time',
    anyOf(
      'times? timers? timing ms msec millis milliseconds secs? seconds duration latency dt fwd bwd forward backward compute [a-z]+_s(?=_$) s_per',
    ),
  ],
  [
    'workload',
    anyOf(
      'batch_?size bsz g?bs wpb global_batch batch(?=_$) seq_?(len|length) (sequence|context)_(len|length) resolution (img|image)_size accum accumulation per_(batch|step)',
    ),
  ],
  ['gradient', anyOf('grads? gradients? gnorm gradnorm')],
  ['loss', LOSS],
  ['counter', anyOf('(epochs?|steps?|iter|iterations?|tokens|samples|examples|updates)(?=_$)')],
  [
    'other',
    anyOf('norm weights? params? acc accuracy accuracies top f precision recall auc bleu score entropy kl momentum'),
  ],
];

/** In lower case, each with a space on both sides. Numbers say nothing, and are left out. */
function wordsOf(tag: string): string {
  const words = tag.replace(/([a-z])(?<![GM]i)(?=[A-Z])/g, '$1 ');
  return ` ${
    words
      .toLowerCase()
      .match(/[a-z]+/g)
      ?.join(' ') ?? ''
  } `;
}

/** The runs of a sweep share their few tags. */
const known = new LRUCache<string, Role>({ max: 500, memoMethod: readRole });

export function roleOf(tag: string): Role {
  return known.memo(tag);
}

function readRole(tag: string): Role {
  const words = wordsOf(tag);
  const role = HINTS.find(([, pattern]) => pattern.test(words))?.[0] ?? 'unknown';
  if (role === 'loss') return PLAYER.test(words) ? 'contested' : HELD_OUT.test(words) ? 'held-out loss' : role;
  return role !== 'contested' && HELD_OUT.test(words) && role !== 'unknown' ? 'other' : role;
}

const PLAIN_LOSS =
  /^(?: (?:loss(?:es)?|nll|xent|ce|cross|entropy|crossentropy|cost|objective|mse|train|training|tr|inner|lm|total|global|avg|average|mean|batch|step|iter|epoch|metrics?|scalars?|stats|reduced|main|running|smoothed))+ $/;
const WHOLE_STEP = anyOf('step iter iteration batch end_to_end update');
const CHORE = anyOf('checkpoint ckpt save saving log logging');

/** Whether a loss is the one that is minimised, and not one term of it. */
export const isWholeLoss = (tag: string): boolean => PLAIN_LOSS.test(wordsOf(tag));
/** Whether a time is that of a whole step. */
export const isWholeStep = (tag: string): boolean => WHOLE_STEP.test(wordsOf(tag));
/** Whether a time is that of work that one rank does for all. */
export const isChore = (tag: string): boolean => CHORE.test(wordsOf(tag));
