/** A seeded source of the distributions that logs are made of. */
export class Random {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed + 1, 0x9e3779b1);
  }

  /** A counter put through the MurmurHash3 finaliser; never 0 or 1. */
  unit(): number {
    let bits = (this.state = (this.state + 0x6a09e667) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (((bits ^ (bits >>> 16)) >>> 0) + 0.5) / 2 ** 32;
  }

  between(low: number, high: number): number {
    return low + (high - low) * this.unit();
  }

  below(count: number): number {
    return Math.floor(count * this.unit());
  }

  chance(probability: number): boolean {
    return this.unit() < probability;
  }

  pick<Choice>(choices: readonly Choice[]): Choice {
    return choices[this.below(choices.length)];
  }

  normal(): number {
    return Math.sqrt(-2 * Math.log(this.unit())) * Math.cos(2 * Math.PI * this.unit());
  }

  /** Log-normal, with a median of 1. */
  factor(sigma: number): number {
    return Math.exp(sigma * this.normal());
  }

  /** At least 1, with a power-law tail. */
  pareto(alpha: number): number {
    return this.unit() ** (-1 / alpha);
  }

  /** A series around 0 in which each value remembers the one before. */
  wander(count: number, sigma: number, memory: number): number[] {
    let value = sigma * this.normal();
    const shock = sigma * Math.sqrt(1 - memory * memory);
    return Array.from({ length: count }, () => (value = memory * value + shock * this.normal()));
  }
}
