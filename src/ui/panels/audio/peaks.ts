/** The least and the greatest sample, over all channels, in each of equal stretches of a clip. */
interface Peaks {
  low: Float32Array;
  high: Float32Array;
}

const SAMPLES_PER_TASK = 1 << 20;

/** Looks at every sample, so that even a short click shows. `pause` yields to the page during a long clip. */
export async function peaksOf(
  channels: readonly Float32Array[],
  stretches: number,
  pause: () => Promise<void>,
): Promise<Peaks> {
  const [low, high] = [new Float32Array(stretches), new Float32Array(stretches)];
  let sincePause = 0;
  for (const samples of channels) {
    for (let stretch = 0; stretch < stretches; stretch++) {
      const start = Math.floor((stretch * samples.length) / stretches);
      const end = Math.min(
        samples.length,
        Math.max(start + 1, Math.floor(((stretch + 1) * samples.length) / stretches)),
      );
      [low[stretch], high[stretch]] = widened(samples.subarray(start, end), low[stretch], high[stretch]);
      if ((sincePause += end - start) < SAMPLES_PER_TASK) continue;
      sincePause = 0;
      await pause();
    }
  }
  return { low, high };
}

function widened(samples: Float32Array, low: number, high: number): [number, number] {
  for (let at = 0; at < samples.length; at++) {
    if (samples[at] < low) low = samples[at];
    if (samples[at] > high) high = samples[at];
  }
  return [low, high];
}

/** An SVG outline, a unit wide for each stretch, and from -1 to 1 high: full scale, so that clips compare in loudness. */
export function outlineOf({ low, high }: Peaks): string {
  const point = (sample: number, index: number): string =>
    `${index + 0.5} ${(-Math.max(-1, Math.min(1, sample))).toFixed(3)}`;
  return `M${[...Array.from(high, point), ...Array.from(low, point).reverse()].join('L')}Z`;
}
