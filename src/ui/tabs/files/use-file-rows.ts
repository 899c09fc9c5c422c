import type { FileRow } from '../../../engine/status';
import { engine } from '../../../store/engine-client';
import { useStore } from '../../../store/store';
import { useQuery } from '../../hooks/use-query';

export function useFileRows(): FileRow[] | undefined {
  const logdirs = useStore((state) => state.logdirs);
  return useQuery(logdirs, () => engine.fileRows()).reply;
}
