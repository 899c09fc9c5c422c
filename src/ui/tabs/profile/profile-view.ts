import { lruMemoize } from 'reselect';
import { useState } from 'react';
import type { Part } from '../../../analysis/profile/waits';
import { plural } from '../../../analysis/format-number';
import { formatBytes } from '../../../format/bytes';
import type { Catalog } from '../../../model/catalog';
import { type ProfileJob, profileJobsOf } from '../../../model/profile-jobs';
import type { OnceRead, TraceProgress } from '../../../protocol/profiles';
import { type State, updateView } from '../../../store/store';
import type { Theme } from '../../../store/theme';
import type { View } from '../../../store/view/view';
import type { Answer } from '../../hooks/use-query';
import { useTraceQuery } from '../../hooks/use-trace-query';
import { INKS, paletteColor } from '../../plot/colors';

export function setProfile(change: View['profile'], gesture?: string): void {
  updateView(({ profile }) => ({ profile: { ...profile, ...change } }), gesture);
}

const jobsOf = lruMemoize((artifacts: Catalog['artifacts'], runs: Catalog['runs']) =>
  profileJobsOf({ artifacts, runs }),
);

export const selectProfileJobs = ({ catalog }: State): ProfileJob[] => jobsOf(catalog.artifacts, catalog.runs);

const PALETTE_PLACES = { compute: 0, data: 1, communication: 2, waiting: 3 };

export function colorOfPart(part: Part, theme: Theme): string {
  return part === 'idle' ? INKS[theme].line : paletteColor(PALETTE_PLACES[part], theme);
}

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** Asks until the engine has read the traces. Meanwhile `progress` says, in words, how far that is. */
export function useOnceRead<Args, Value>(
  args: Args | undefined,
  ask: (args: Args, signal: AbortSignal) => Promise<OnceRead<Value>>,
): Answer<Args, Value> & { progress?: string } {
  const [progress, setProgress] = useState<TraceProgress>();
  const answer = useTraceQuery(args, async (asked, signal) => {
    for (;;) {
      const reply = await ask(asked, signal);
      setProgress(reply.progress);
      if (!reply.progress) return reply.value;
    }
  });
  if (!progress || !answer.isPending) return answer;
  const { filesDone, files, bytesRead } = progress;
  return {
    ...answer,
    progress: `Reading ${plural(files, 'trace')}: ${filesDone} done, ${formatBytes(bytesRead)} so far…`,
  };
}
