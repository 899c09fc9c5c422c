import { LRUCache } from 'lru-cache';

// What a scalar is, guessed from the words of its name, to choose what a first screen shows and which way is better.
// Detectors read names by stricter rules, in `analysis/findings/roles.ts`: a wrong guess there is a false alarm.

export type Meaning = 'reward' | 'loss' | 'score' | 'throughput';

export interface TagMeaning {
  meaning: Meaning;
  isHeldOut: boolean;
  /** The same for a metric on training data and on held-out data. */
  stem: string;
  /** How much its name narrows it down: 0 for `train/loss`, more for `loss/aux/3`. */
  detail: number;
}

const anyOf = (words: string): RegExp => new RegExp(`^(${words.replaceAll(' ', '|')})$`);

const MEANINGS: [Meaning, RegExp][] = [
  ['throughput', anyOf('throughput persecond [sfwti]ps mfu tflops?')],
  [
    'loss',
    anyOf('[a-z]*loss(es)? cost nll xent crossentropy ppl perplexity err error r?mse mae [wc]er fid bp[bcd] elbo'),
  ],
  ['reward', anyOf('rewards? rew returns? epret')],
  [
    'score',
    anyOf(
      '[am]?acc accuracy top\\d f1 m?f?scores? auc auroc m?ap\\d* m?iou m?dice bleu rouge[l\\d]? psnr ssim m?precision m?recall ndcg mrr r2 success winrate',
    ),
  ],
];
const HELD_OUT = anyOf('val valid validation eval evaluation test testing dev');
/** Words that leave a metric the main one of its kind. */
const PLAIN = anyOf(
  'train training total mean avg average global overall epoch step batch iter ep episode episodic lm metrics? charts rollout perf stats summary scalars? ray tune rate',
);
/** With one of these a name is not the metric itself, as in `loss_scale` or `reward_std`. */
const DERIVED_WORD = anyOf(
  'scale scaler weights? coeff? coefficient lambda std stddev var variance norm grads? gradients? lr time ms count num len length hist best',
);
const COUNTER =
  /^((global|current|num|total|train|training|trainer|consumed) )*(epochs?|steps?|iters?|iterations?|samples|tokens|(time)?steps|episodes|flos|updates|timestamp|pid|eta( seconds)?|hp metric)( (total|seen|since restore))?$/;

function wordsOf(text: string): string[] {
  const spaced = text
    .replace(/([a-z]{2})([A-Z][a-z])/g, '$1 $2')
    .toLowerCase()
    .replace(/cross.?entropy/, 'crossentropy')
    .replace(/win.rate/, 'winrate')
    .replace(/(per.|\/)(s|secs?|seconds?)(?![a-z_])/, ' persecond');
  return spaced.match(/[\p{L}\p{N}]+/gu) ?? [];
}

const leafOf = (tag: string): string => tag.slice(tag.lastIndexOf('/') + 1);
const meaningOfWord = (word: string): Meaning | undefined => MEANINGS.find(([, pattern]) => pattern.test(word))?.[0];

/** A load builds the catalog many times with the same names. */
const known = new LRUCache<string, { meaning: TagMeaning | undefined; isBookkeeping: boolean }>({
  max: 50_000,
  memoMethod(tag) {
    const leaf = wordsOf(leafOf(tag));
    const isCounter = COUNTER.test(leaf.join(' ')) && !/time\b|loss|acc/i.test(tag.slice(0, -leafOf(tag).length));
    return { meaning: guess(wordsOf(tag), leaf), isBookkeeping: isCounter };
  },
});

export const meaningOf = (tag: string): TagMeaning | undefined => known.memo(tag).meaning;

/** Counts progress, as `epoch` does, or stands in for a metric, as Lightning's `hp_metric` does. */
export const isBookkeeping = (tag: string): boolean => known.memo(tag).isBookkeeping;

/** `leaf` has the words after the last slash. */
function guess(words: string[], leaf: string[]): TagMeaning | undefined {
  // `loss/accuracy` is a score, and `reward_loss` and `loss_dice` are losses.
  const inLeaf = leaf.map(meaningOfWord);
  const meaning = inLeaf.includes('loss') ? 'loss' : words.map(meaningOfWord).findLast(Boolean);
  if (!meaning || (meaning !== 'throughput' && leaf.some((word) => DERIVED_WORD.test(word)))) return undefined;
  const own = [...new Set(words.filter((word) => !HELD_OUT.test(word) && !PLAIN.test(word)))];
  const others = own.filter((word) => meaningOfWord(word) !== meaning);
  // `Losses/Entropy` is a loss only by its folder.
  const isByFolder = others.length > 0 && !inLeaf.some(Boolean) && !leaf.includes('total');
  return {
    meaning,
    isHeldOut: words.some((word) => HELD_OUT.test(word)),
    stem: own.join(' '),
    detail: others.length + Number(isByFolder) / 2,
  };
}

/** Like `meaningOf`, but `best_acc` counts too: it makes a dull chart, yet a good column in a table. */
export const resultMeaningOf = (tag: string): TagMeaning | undefined => meaningOf(tag.replace(/best/gi, ''));

export const isLowerBetter = (tag: string): boolean => resultMeaningOf(tag)?.meaning === 'loss';

export const isHigherBetter = (tag: string): boolean => resultMeaningOf(tag) !== undefined && !isLowerBetter(tag);
