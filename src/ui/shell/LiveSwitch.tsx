import type { ReactNode } from 'react';
import { updateView, useStore } from '../../store/store';

export function LiveSwitch(): ReactNode {
  const logdirs = useStore((state) => state.logdirs);
  const followable = logdirs.filter(({ canFollow }) => canFollow);
  if (followable.length === 0) return null;
  const isOn = followable.some(({ isFollowing }) => isFollowing);
  const syncedAtMs = Math.max(...followable.map((logdir) => logdir.syncedAtMs ?? 0));
  return (
    <>
      {isOn && syncedAtMs > 0 && (
        <span className="small muted updated">Updated {new Date(syncedAtMs).toTimeString().slice(0, 8)}</span>
      )}
      <button
        type="button"
        className="button quiet live"
        role="switch"
        aria-checked={isOn}
        title="Follow a running job"
        onClick={() => updateView({ isLive: !isOn })}
      >
        Live
        <span className="switch" />
      </button>
    </>
  );
}
