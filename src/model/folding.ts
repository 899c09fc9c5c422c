import type { FileContents } from './file-contents';

// `add_scalars('loss', {'train': ...})` writes the tag `loss` into a folder of its own, `RUN/loss_train` (PyTorch) or
// `RUN/loss/train` (tensorboardX). Such a folder is folded back into its run, where its tag is `loss/train`.

/** If `add_scalars` would write `tag` into `dir`: the run's own directory, and the key that only the path holds. */
export function addScalarsOrigin(
  dir: string,
  tag: string,
  hasLog: (dir: string) => boolean = () => true,
): { parent: string; key: string } | undefined {
  // tensorboardX cleans the tag but not the directory. The replacement keeps every position.
  const clean = (text: string): string => text.replace(/[^\p{L}\p{N}_./-]/gu, (char) => '_'.repeat(char.length));
  const path = `/${clean(dir)}`;
  for (const prefix of [`/${clean(tag).replaceAll('/', '_')}_`, `/${clean(tag)}/`]) {
    // A key may repeat the tag, as in `eval/length/eval/length/mean`.
    for (let at = path.lastIndexOf(prefix); at >= 0; at = at > 0 ? path.lastIndexOf(prefix, at - 1) : -1) {
      const [parent, key] = [dir.slice(0, Math.max(0, at - 1)), dir.slice(at + prefix.length - 1)];
      if (key && hasLog(parent)) return { parent, key };
    }
  }
  return undefined;
}

/** The tag of a directory that holds one scalar tag and nothing else. */
export function loneScalarTag(files: readonly FileContents[]): string | undefined {
  if (files.some((file) => file.hasSeveralTags || file.items.size > 0 || file.hparams.length > 0)) return undefined;
  const tags = new Set(files.flatMap((file) => [...file.scalars.keys()]));
  return tags.size === 1 ? [...tags][0] : undefined;
}
