import { useStore } from '../../store/store';
import { useTheme } from '../../store/theme';
import { type Colors, selectColors } from './colors';

export function useColors(): Colors {
  const theme = useTheme();
  return useStore((state) => selectColors(state, theme));
}
